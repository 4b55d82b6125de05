package loader

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/lib/printable"
	"mc/mc-ld/arch"
)

// definition is a symbol with the module that has it.
type definition struct {
	*elf.Sym64
	in *module
}

func (d definition) address() uint64 {
	if elf.SectionIndex(d.Shndx) == elf.SHN_ABS {
		return d.Value
	}
	return d.in.base + d.Value
}

// binder resolves the references of a program and its libraries.
type binder struct {
	arch *arch.Arch
	// A name means the program's definition, or else that of the first library that has one.
	own, shared map[string]definition
	missing     []string
	reported    map[definition]bool
}

// maxReports is how many undefined symbols an error names.
const maxReports = 20

// relocate patches the modules, of which the first is the program.
func relocate(modules []*module) error {
	if modules[0].tags == nil {
		return nil
	}
	b := binder{arch: arch.For(modules[0].arch, arch.Options{}), own: map[string]definition{}, shared: map[string]definition{}, reported: map[definition]bool{}}
	for n := len(modules) - 1; n >= 0; n-- {
		m, scope := modules[n], b.shared
		if n == 0 {
			scope = b.own
		}
		for i := range m.symbols {
			// A program that takes the address of a library's function gives it one here, for all to use.
			if s := &m.symbols[i]; isExported(s) || n == 0 && elf.SectionIndex(s.Shndx) == elf.SHN_UNDEF && s.Value != 0 {
				scope[mem.CString(m.names, s.Name)] = definition{s, m}
			}
		}
	}
	// The program comes last, since it copies variables that a library's relocations fill.
	for n := range modules {
		m := modules[(n+1)%len(modules)]
		if err := b.relocateModule(m); err != nil {
			return fmt.Errorf("%s %w", m.name, err)
		}
	}
	if extra := len(b.missing) - maxReports; extra > 0 {
		b.missing = append(b.missing[:maxReports], fmt.Sprintf("and %d more", extra))
	}
	if len(b.missing) > 0 {
		return errors.New(strings.Join(b.missing, "\n  "))
	}
	return nil
}

func (b *binder) relocateModule(m *module) error {
	for _, tags := range [][2]elf.DynTag{{elf.DT_RELA, elf.DT_RELASZ}, {elf.DT_JMPREL, elf.DT_PLTRELSZ}} {
		raw, err := m.table("relocations", m.tags[tags[0]], m.tags[tags[1]])
		if err != nil {
			return err
		}
		for _, r := range m.file.Relas(raw) {
			if err := b.apply(m, r); err != nil {
				return err
			}
		}
	}
	return m.applyPacked()
}

func (b *binder) apply(m *module, r elf.Rela64) error {
	types, kind, index := &b.arch.Dynamic, elf.R_TYPE64(r.Info), elf.R_SYM64(r.Info)
	switch kind {
	case 0:
		return nil
	case types.Relative:
		return m.putWord(r.Off, m.base+uint64(r.Addend))
	case types.Absolute, types.GlobDat, types.JumpSlot, types.Copy:
	default:
		return fmt.Errorf("has a relocation of type %s, which MELF does not allow", b.arch.RelocName(kind))
	}
	if int(index) >= len(m.symbols) {
		return fmt.Errorf("has a relocation for symbol %d, which does not exist", index)
	}
	wanted := definition{&m.symbols[index], m}
	found, ok := b.find(wanted, kind)
	switch {
	case ok && elf.ST_TYPE(found.Info) == elf.STT_GNU_IFUNC:
		return fmt.Errorf("refers to the ifunc `%s', and MELF has none", wanted.name())
	case ok && kind == types.Copy:
		return copyVariable(wanted, r.Off, found)
	case ok:
		return m.putWord(r.Off, found.address()+uint64(r.Addend))
	case elf.ST_BIND(wanted.Info) == elf.STB_WEAK && kind != types.Copy:
		return m.putWord(r.Off, uint64(r.Addend))
	case !b.reported[wanted]:
		b.reported[wanted] = true
		b.missing = append(b.missing, fmt.Sprintf("undefined symbol `%s', which %s needs", wanted.name(), m.name))
	}
	return nil
}

func (d definition) name() string { return printable.String(mem.CString(d.in.names, d.Name)) }

func (b *binder) find(wanted definition, kind uint32) (definition, bool) {
	if elf.ST_BIND(wanted.Info) == elf.STB_LOCAL || isExported(wanted.Sym64) && elf.ST_VISIBILITY(wanted.Other) != elf.STV_DEFAULT {
		return wanted, true
	}
	name := mem.CString(wanted.in.names, wanted.Name)
	// A copy comes from a library, and the address that the program gave a function leads through a jump slot.
	own, ok := b.own[name]
	if ok && kind != b.arch.Dynamic.Copy && (kind != b.arch.Dynamic.JumpSlot || isExported(own.Sym64)) {
		return own, true
	}
	shared, ok := b.shared[name]
	return shared, ok
}

// copyVariable gives the program's copy of a library's variable its first value.
func copyVariable(room definition, address uint64, original definition) error {
	if room.Size != original.Size {
		return fmt.Errorf("was linked for a `%s' of %d bytes, but that of %s has %d; link it again", room.name(), room.Size, original.in.name, original.Size)
	}
	from := original.in.segmentAt(original.Value, original.Size)
	if from == nil {
		return fmt.Errorf("copies `%s', which lies outside the segments of %s", room.name(), original.in.name)
	}
	value := from.data[min(original.Value-from.Vaddr, uint64(len(from.data))):] // the rest is zero on both sides
	if value = value[:min(original.Size, uint64(len(value)))]; len(value) == 0 {
		return nil
	}
	to, err := room.in.writable(address, uint64(len(value)))
	copy(to, value)
	return err
}

func (m *module) putWord(address, value uint64) error {
	word, err := m.writable(address, uint64(m.enc.WordSize()))
	if err == nil {
		m.enc.PutWord(word, value)
	}
	return err
}

func wordOf(b []byte) uint64 {
	if len(b) == 8 {
		return binary.LittleEndian.Uint64(b)
	}
	return uint64(binary.LittleEndian.Uint32(b))
}

// applyPacked adds the base to each place in DT_RELR.
func (m *module) applyPacked() error {
	table, err := m.table("packed relocations", m.tags[elffile.TagRELR], m.tags[elffile.TagRELRSize])
	if err != nil {
		return err
	}
	for place := range m.file.PackedPlaces(table) {
		word, err := m.writable(place, uint64(m.enc.WordSize()))
		if err != nil {
			return err
		}
		m.enc.PutWord(word, wordOf(word)+m.base)
	}
	return nil
}
