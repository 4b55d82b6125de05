package macho

import (
	"debug/elf"
	"errors"
	"fmt"
	"strings"
)

// A section's type is the low byte of its flags.
const (
	sectionRegular      = 0x00
	sectionZeroFill     = 0x01
	sectionCStrings     = 0x02
	sectionLiterals4    = 0x03
	sectionLiterals8    = 0x04
	sectionPointers     = 0x05
	sectionConstructors = 0x09
	sectionDestructors  = 0x0a
	sectionCoalesced    = 0x0b
	sectionLargeZeros   = 0x0c
	sectionLiterals16   = 0x0e
	sectionFirstTLS     = 0x11
	sectionLastTLS      = 0x15
)

// The attributes in the rest.
const (
	attrOnlyCode = 0x80000000
	attrKeep     = 0x10000000
	attrDebug    = 0x02000000
	attrSomeCode = 0x00000400
)

// form is what a section becomes in ELF. One that is left out has no name.
type form struct {
	name  string
	kind  elf.SectionType
	flags elf.SectionFlag
}

func (s *section) dropped() bool    { return s.form.name == "" }
func (s *section) zeroFilled() bool { return s.form.kind == elf.SHT_NOBITS }

func formOf(s *section) (form, error) {
	const writable = elf.SHF_ALLOC | elf.SHF_WRITE
	segment, name, kind := s.segment(), s.name(), s.Flags&0xff
	switch {
	case kind >= sectionFirstTLS && kind <= sectionLastTLS:
		return form{}, errors.New("holds Darwin thread-local variables, which cannot be carried over to ELF")
	case segment == "__OBJC" || strings.HasPrefix(name, "__objc_"):
		return form{}, errors.New("holds Objective-C metadata, which cannot be carried over to ELF")
	case strings.HasPrefix(name, "__swift"):
		return form{}, errors.New("holds Swift metadata, which cannot be carried over to ELF")
	case name == "__gcc_except_tab":
		return form{}, errors.New("holds Darwin exception tables, which cannot be carried over to ELF; compile with -fno-exceptions")
	case s.Flags&attrDebug != 0 || segment == "__DWARF" || segment == "__LD" || segment == "__LLVM" || name == "__eh_frame":
		return form{}, nil
	}
	f := form{elfSectionName(segment, name), elf.SHT_PROGBITS, writable}
	switch kind {
	case sectionConstructors:
		return form{".init_array", elf.SHT_INIT_ARRAY, writable}, nil
	case sectionDestructors:
		return form{".fini_array", elf.SHT_FINI_ARRAY, writable}, nil
	case sectionZeroFill, sectionLargeZeros:
		f.kind = elf.SHT_NOBITS
	case sectionRegular, sectionCoalesced, sectionCStrings, sectionLiterals4, sectionLiterals8, sectionLiterals16, sectionPointers:
		if s.Flags&attrOnlyCode != 0 || segment == "__TEXT" && s.Flags&attrSomeCode != 0 {
			f.flags = elf.SHF_ALLOC | elf.SHF_EXECINSTR
		} else if segment == "__TEXT" {
			f.flags = elf.SHF_ALLOC
		}
	default:
		return form{}, fmt.Errorf("has type %#x, which cannot be carried over to ELF", kind)
	}
	return f, nil
}

func elfSectionName(segment, name string) string {
	switch segment + "," + name {
	case "__TEXT,__text":
		return ".text"
	case "__TEXT,__cstring", "__TEXT,__ustring", "__TEXT,__const", "__TEXT,__literal4", "__TEXT,__literal8", "__TEXT,__literal16":
		return ".rodata"
	case "__DATA,__const", "__DATA_CONST,__const":
		return ".data.rel.ro"
	case "__DATA,__data":
		return ".data"
	case "__DATA,__bss", "__DATA,__common":
		return ".bss"
	}
	return strings.ToLower("." + strings.TrimLeft(segment, "_") + "." + strings.TrimLeft(name, "_"))
}
