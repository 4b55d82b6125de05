package macho

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"mc/lib/elffile"
)

// converter builds the ELF object. The atom with number n becomes its section n+1.
type converter struct {
	*file
	out        elffile.Object
	symbolOf   []uint32 // the ELF symbol of each of the file's
	atomSymbol []uint32 // the section symbol of each atom, once it needs one
}

func (f *file) convert() ([]byte, error) {
	atoms := f.cut()
	c := converter{file: f, symbolOf: make([]uint32, len(f.symbols)), atomSymbol: make([]uint32, atoms)}
	c.out = elffile.Object{Machine: f.arch.Machine(), Is64: true, Rela: true, Sections: make([]elffile.Section, 0, atoms+1)}
	for _, s := range f.sections {
		c.addAtoms(s)
	}
	c.out.AddSection(elffile.Section{Name: ".note.GNU-stack", Type: elf.SHT_PROGBITS})
	if err := c.addSymbols(); err != nil {
		return nil, err
	}
	for _, s := range f.sections {
		slices.SortStableFunc(s.fixups, func(a, b fixup) int { return cmp.Compare(a.offset, b.offset) }) // Mach-O lists them backwards
		for i := range s.fixups {
			if err := c.addReloc(s, &s.fixups[i]); err != nil {
				return nil, fmt.Errorf("(%s+%#x): %w", s, s.fixups[i].offset, err)
			}
		}
	}
	return c.out.Encode(), nil
}

func (c *converter) addAtoms(s *section) {
	data := slices.Clone(s.data) // a constant difference is written into it
	for i := range s.starts {
		start, end, align := s.atom(i)
		atom := elffile.Section{Name: s.form.name, Type: s.form.kind, Flags: s.form.flags, Align: align, Zeros: end - start}
		if !s.zeroFilled() {
			atom.Data = data[start:end]
		}
		if s.Flags&attrKeep != 0 {
			atom.Flags, c.out.OSABI = atom.Flags|elffile.FlagRetain, elf.ELFOSABI_LINUX
		}
		c.out.AddSection(atom)
	}
}

func (c *converter) addSymbols() error {
	ends := map[*section][]uint64{} // a symbol has no size, so it reaches to the next
	for i := range c.symbols {
		if s := &c.symbols[i]; s.startsAtom() {
			ends[s.at.section] = append(ends[s.at.section], s.at.offset)
		}
	}
	for home, offsets := range ends {
		slices.Sort(offsets)
		ends[home] = append(offsets, home.Size)
	}
	for i := range c.symbols {
		s := &c.symbols[i]
		if s.dropped() {
			continue
		}
		made := elffile.Symbol{Name: localName(s.name), Value: s.Value}
		if s.Type&typeGlobal != 0 {
			made.Name, made.Bind = SymbolName(s.name), elf.STB_GLOBAL
			if s.Type&typePrivate != 0 {
				made.Other = uint8(elf.STV_HIDDEN)
			}
		}
		weak := uint16(descWeakDef)
		switch kind := s.Type & typeKind; {
		case kind == kindSection:
			c.define(&made, s, ends[s.at.section])
		case kind == kindAbsolute:
			made.Section = elffile.Absolute
		case made.Bind == elf.STB_LOCAL:
			return fmt.Errorf("symbol `%s' is local, but not defined", s.name)
		case s.Value != 0: // common, with its size there
			made.Section, made.Type, made.Size, made.Value, weak = elffile.Common, elf.STT_OBJECT, s.Value, commonAlignment(s), 0
		default:
			weak = descWeakRef
		}
		if made.Bind == elf.STB_GLOBAL && s.Desc&weak != 0 {
			made.Bind = elf.STB_WEAK
		}
		c.symbolOf[i] = c.out.AddSymbol(made)
	}
	return nil
}

// commonAlignment returns what a common symbol asks for, or else what its size suggests.
func commonAlignment(s *symbol) uint64 {
	if power := s.Desc >> 8 & 0xf; power != 0 {
		return 1 << power
	}
	return 1 << min(bits.Len64(s.Value-1), 4)
}

// define places a symbol in its atom. ends holds the rising offsets at which a symbol of its section can end.
func (c *converter) define(made *elffile.Symbol, s *symbol, ends []uint64) {
	atom, offset := atomAt(s.at)
	home := &c.out.Sections[atom]
	made.Section, made.Value = uint32(atom+1), offset
	if strings.HasPrefix(s.name, "ltmp") { // marks a section's start, and must not pass for what lies there
		return
	}
	made.Type = elf.STT_OBJECT
	if home.Flags&elf.SHF_EXECINSTR != 0 {
		made.Type = elf.STT_FUNC
	}
	if next, _ := slices.BinarySearch(ends, s.at.offset+1); next < len(ends) {
		made.Size = ends[next] - s.at.offset
	}
	if s.Desc&descKeep != 0 {
		home.Flags, c.out.OSABI = home.Flags|elffile.FlagRetain, elf.ELFOSABI_LINUX
	}
}

func (c *converter) addReloc(s *section, x *fixup) error {
	atom, offset := atomAt(point{s, x.offset})
	home, kind, addend := &c.out.Sections[atom], x.kind, x.addend
	if offset+max(uint64(x.difference), 4) > uint64(len(home.Data)) {
		return errors.New("a symbol lies inside the bytes that a relocation patches")
	}
	switch {
	case x.difference == 0:
	case x.from.section == s: // to - from = to - here + (here - from)
		kind, addend = c.numberKind(uint64(x.difference), true), addend+int64(x.offset-x.from.offset)
	default:
		return putConstant(home.Data[offset:], x.difference, addend+int64(x.to.offset-x.from.offset))
	}
	var to uint32
	if x.to.symbol >= 0 {
		to = c.symbolOf[x.to.symbol]
	} else {
		atom, offset := atomAt(x.to.point)
		if c.atomSymbol[atom] == 0 {
			c.atomSymbol[atom] = c.out.AddSymbol(elffile.Symbol{Type: elf.STT_SECTION, Section: uint32(atom + 1)})
		}
		to, addend = c.atomSymbol[atom], addend+int64(offset)
	}
	home.Relocs = append(home.Relocs, elf.Rela64{Off: offset, Info: elf.R_INFO(to, kind), Addend: addend})
	return nil
}

func putConstant(field []byte, size uint8, value int64) error {
	switch {
	case size == 8:
		le.PutUint64(field, uint64(value))
	case value < math.MinInt32 || value > math.MaxUint32:
		return fmt.Errorf("the difference %d does not fit in 32 bits", value)
	default:
		le.PutUint32(field, uint32(value))
	}
	return nil
}
