package macho

// This file finds an object's records in place. macho.NewFile would copy every name and relocation,
// however often a damaged file repeats them.

import (
	"debug/macho"
	"encoding/binary"
	"errors"
	"fmt"

	"mc/lib/mem"
	"mc/lib/target"
)

// file is a Mach-O object on its way to ELF.
type file struct {
	data     []byte
	arch     target.Arch
	atomised bool // its sections may be cut at their symbols
	sections []*section
	symbols  []symbol
	claimed  uint64 // bytes of contents and relocations so far
}

// section is a Mach-O section. All sections of an object share one address space.
type section struct {
	macho.Section64
	form   form
	data   []byte
	relocs []record

	fixups    []fixup
	welds     []span   // no cut may fall inside one
	starts    []uint64 // of its atoms, rising from 0
	firstAtom int      // counted over all sections
}

func (s *section) segment() string { return mem.CString(s.Seg[:], 0) }
func (s *section) name() string    { return mem.CString(s.Name[:], 0) }
func (s *section) String() string  { return s.segment() + "," + s.name() }

// point is a place in a section. Its section is nil where there is none.
type point struct {
	section *section
	offset  uint64
}

type symbol struct {
	macho.Nlist64
	name string // as Mach-O spells it
	at   point
}

// The parts of a symbol's type.
const (
	typeDebug   = 0xe0
	typePrivate = 0x10
	typeKind    = 0x0e
	typeGlobal  = 0x01

	kindUndefined = 0x0
	kindAbsolute  = 0x2
	kindSection   = 0xe
)

// The bits of a symbol's description.
const (
	descKeep     = 0x020
	descWeakRef  = 0x040
	descWeakDef  = 0x080
	descResolver = 0x100
	descAltEntry = 0x200 // a second way into the atom before it
)

const (
	headerSize    = 32
	subtypeARM64E = 2
	maxSections   = 255 // a symbol has one byte for its section
	maxAlignment  = 32  // as a power of 2
	maxSize       = 1 << 47
	// nameBudget is how many times the file's size its names may add up to. They can overlap.
	nameBudget = 16
)

var le = binary.LittleEndian

// view returns count records at an offset, or false if the data ends first.
func view[T any](data []byte, offset uint64, count uint32) ([]T, bool) {
	records := mem.View[T](data[min(offset, uint64(len(data))):])
	if uint64(len(records)) < uint64(count) {
		return nil, false
	}
	return records[:count], true
}

func readHeader(data []byte) (*macho.FileHeader, target.Arch, error) {
	switch {
	case len(data) < headerSize:
		return nil, 0, errors.New("the Mach-O header is cut short")
	case binary.BigEndian.Uint32(data) == macho.MagicFat:
		return nil, 0, errors.New("is a universal Mach-O file; extract one architecture with lipo -thin")
	case le.Uint32(data) != macho.Magic64:
		return nil, 0, errors.New("is a 32-bit Mach-O file; only arm64 and x86-64 objects can be linked")
	}
	switch h := &mem.View[macho.FileHeader](data)[0]; {
	case h.Type != macho.TypeObj:
		return nil, 0, fmt.Errorf("is a Mach-O file of type %v, not a relocatable object", h.Type)
	case h.Cpu == macho.CpuAmd64:
		return h, target.X86_64, nil
	case h.Cpu == macho.CpuArm64 && byte(h.SubCpu) == subtypeARM64E:
		return nil, 0, errors.New("is for arm64e, whose signed pointers cannot be carried over to ELF")
	case h.Cpu == macho.CpuArm64:
		return h, target.AArch64, nil
	default:
		return nil, 0, fmt.Errorf("is a Mach-O object for %v; only arm64 and x86-64 objects can be linked", h.Cpu)
	}
}

var errCommands = errors.New("the Mach-O load commands are cut short")

func read(data []byte) (*file, error) {
	header, arch, err := readHeader(data)
	if err != nil {
		return nil, err
	}
	f := &file{data: data, arch: arch, atomised: header.Flags&macho.FlagSubsectionsViaSymbols != 0}
	commands, ok := view[byte](data, headerSize, header.Cmdsz)
	if !ok {
		return nil, errCommands
	}
	var table macho.SymtabCmd
	for range header.Ncmd {
		if len(commands) < 8 {
			return nil, errCommands
		}
		size := le.Uint32(commands[4:])
		command, ok := view[byte](commands, 0, size)
		if !ok || size < 8 {
			return nil, errCommands
		}
		commands = commands[size:]
		switch macho.LoadCmd(le.Uint32(command)) {
		case macho.LoadCmdSegment64:
			if err := f.readSegment(command); err != nil {
				return nil, err
			}
		case macho.LoadCmdSymtab:
			tables, ok := view[macho.SymtabCmd](command, 0, 1)
			if !ok {
				return nil, errCommands
			}
			table = tables[0]
		}
	}
	return f, f.readSymbols(&table)
}

func (f *file) readSegment(command []byte) error {
	segment, ok := view[macho.Segment64](command, 0, 1)
	if !ok {
		return errCommands
	}
	headers, ok := view[macho.Section64](command, uint64(len(mem.Bytes(segment))), segment[0].Nsect)
	if !ok {
		return errCommands
	}
	if len(f.sections)+len(headers) > maxSections {
		return fmt.Errorf("has more than %d sections", maxSections)
	}
	for _, header := range headers {
		s := &section{Section64: header}
		f.sections = append(f.sections, s)
		if err := f.readSection(s); err != nil {
			return fmt.Errorf("section %s %w", s, err)
		}
	}
	return nil
}

func (f *file) readSection(s *section) (err error) {
	if s.form, err = formOf(s); err != nil || s.dropped() {
		return err
	}
	if s.Align > maxAlignment || s.Size > maxSize {
		return errors.New("has an impossible alignment or size")
	}
	if s.zeroFilled() {
		return nil
	}
	var hasData, hasRelocs bool
	s.data, hasData = view[byte](f.data, uint64(s.Offset), uint32(s.Size))
	s.relocs, hasRelocs = view[record](f.data, uint64(s.Reloff), s.Nreloc)
	if !hasData || !hasRelocs || uint64(len(s.data)) != s.Size {
		return errors.New("lies past the end of the file")
	}
	if f.claimed += s.Size + uint64(len(mem.Bytes(s.relocs))); f.claimed > uint64(len(f.data)) {
		return errors.New("overlaps another")
	}
	return nil
}

func (f *file) readSymbols(table *macho.SymtabCmd) error {
	list, hasList := view[macho.Nlist64](f.data, uint64(table.Symoff), table.Nsyms)
	names, hasNames := view[byte](f.data, uint64(table.Stroff), table.Strsize)
	if !hasList || !hasNames {
		return errors.New("the symbol table lies past the end of the file")
	}
	f.symbols = make([]symbol, len(list))
	budget := nameBudget * len(f.data)
	for i, entry := range list {
		s := &f.symbols[i]
		s.Nlist64, s.name = entry, mem.CString(names, entry.Name)
		if budget -= len(s.name); budget < 0 {
			return fmt.Errorf("the names of its symbols add up to more than %d times its size", nameBudget)
		}
		if err := f.place(s); err != nil {
			return fmt.Errorf("symbol `%s' %w", s.name, err)
		}
	}
	return nil
}

func (f *file) place(s *symbol) error {
	switch kind := s.Type & typeKind; {
	case s.Type&typeDebug != 0 || kind == kindUndefined || kind == kindAbsolute:
		return nil
	case kind != kindSection:
		return errors.New("is an alias of a symbol in another file, which cannot be carried over to ELF")
	case s.Desc&descResolver != 0:
		return errors.New("has a resolver, which cannot be carried over to ELF")
	case s.Sect == 0 || int(s.Sect) > len(f.sections):
		return fmt.Errorf("is in section %d, which does not exist", s.Sect)
	}
	home := f.sections[s.Sect-1]
	if s.at = (point{home, s.Value - home.Addr}); s.at.offset > home.Size {
		return fmt.Errorf("lies outside its section, %s", home)
	}
	return nil
}

// dropped reports whether the symbol has no counterpart in ELF.
func (s *symbol) dropped() bool {
	return s.Type&typeDebug != 0 || s.at.section != nil && s.at.section.dropped()
}
