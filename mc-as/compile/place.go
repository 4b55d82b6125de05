package compile

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strconv"

	"mc/lib/ir"
	"mc/mc-as/mach"
	"mc/mc-as/object"
)

func (c *compiler) placeDefinitions() error {
	c.byName, c.anchors = map[string]*object.Section{}, map[*object.Section]object.SymbolID{}
	c.file.Symbols = make([]object.Symbol, 0, len(c.all)+len(c.funcs))
	for _, k := range usual[:4] {
		if k != rodata || !c.isMELF() {
			c.shared(k)
		}
	}
	size, relocs := 0, 0
	for _, f := range c.emitted {
		size, relocs = size+len(f.code.Text)+int(c.set.FuncAlign), relocs+len(f.code.Relocs)
	}
	code := c.shared(text)
	code.Data, code.Relocs, code.Align = make([]byte, 0, size), make([]object.Reloc, 0, relocs), c.set.FuncAlign
	for n, f := range c.emitted {
		c.placeFunc(n, f)
	}
	for i, d := range c.module.Data {
		c.placeData(c.ofData[i], d)
	}
	return nil
}

func (c *compiler) define(n int32, s *object.Section, offset, size int64) *object.Symbol {
	id := c.entry(n)
	entry := &c.file.Symbols[id]
	entry.Section, entry.Value, entry.Size = s, offset, size
	return entry
}

// mark tells disassemblers and linkers where code and data start, on the targets that have mapping symbols.
func (c *compiler) mark(name string, s *object.Section, offset int64) {
	if c.set.CodeMark != "" && s.Flags&elf.SHF_EXECINSTR != 0 {
		c.file.AddSymbol(object.Symbol{Name: name, Section: s, Value: offset})
	}
}

const dataMark = "$d"

func (c *compiler) placeFunc(n int32, f *function) {
	code, size := f.code, int64(len(f.code.Text))
	if f.section = c.sectionOf(n, c.kindOf(&f.Decl, text, false)); f.section.Type == elf.SHT_NOBITS {
		c.fail(&f.Decl, "is a function, so its section cannot be zero-filled")
	} else if f.section.Flags&elf.SHF_EXECINSTR == 0 && f.SectionFlags == "" {
		c.fail(&f.Decl, "is a function, so its section must hold code, unless it gives flags")
	}
	align := max(f.Align, c.set.FuncAlign)
	if f.Align != 0 || f.Naked { // pieces of .init and .fini must follow each other without a gap
		align = max(f.Align, c.set.InstAlign)
	}
	f.offset = c.reserve(&f.Decl, f.section, size, align)
	if c.err != nil {
		return
	}
	copy(f.section.Data[f.offset:], code.Text)
	c.define(n, f.section, f.offset, size)
	c.mark(c.set.CodeMark, f.section, f.offset)
	for i, at := range code.Data {
		if i == 0 || code.Data[i-1] != at-4 {
			c.mark(dataMark, f.section, f.offset+int64(at))
		}
		if end := at + 4; int64(end) < size && (i+1 == len(code.Data) || code.Data[i+1] != end) {
			c.mark(c.set.CodeMark, f.section, f.offset+int64(end))
		}
	}
	if len(code.Pool) == 0 {
		return
	}
	// The pool of a function that has a section to itself goes wherever that does.
	pool := object.Symbol{Name: ".Lpool." + strconv.Itoa(int(n)), Section: f.section, Size: int64(len(code.Pool))}
	if f.section == c.byName[text.name] && !c.isMELF() {
		pool.Section = c.shared(rodata)
	}
	pool.Value = c.reserve(&f.Decl, pool.Section, pool.Size, 8)
	if c.err == nil {
		copy(pool.Section.Data[pool.Value:], code.Pool)
		c.mark(dataMark, pool.Section, pool.Value)
		f.pool = c.file.AddSymbol(pool)
	}
}

func (c *compiler) placeData(n int32, d *ir.Data) {
	size, zero, hasAddresses := int64(0), true, false
	for i := range d.Items {
		item := &d.Items[i]
		size, zero, hasAddresses = size+item.Size(), zero && item.IsZero(), hasAddresses || item.Kind == ir.AddressItem
	}
	if d.Common {
		c.define(n, nil, cmp.Or(d.Align, 8), size).Common = true
		return
	}
	filled, empty := data, bss
	if d.Thread {
		filled, empty = tdata, tbss
	}
	if zero {
		filled = empty
	}
	k := c.kindOf(&d.Decl, filled, hasAddresses)
	s := c.sectionOf(n, k)
	if s.Type == elf.SHT_NOBITS && !zero {
		c.fail(&d.Decl, "is not all zero, so it cannot be in the zero-filled section %s", s.Name)
	}
	at := c.reserve(&d.Decl, s, size, c.defaultAlign(&d.Decl, k))
	c.define(n, s, at, size)
	c.mark(dataMark, s, at)
	if zero || c.err != nil {
		return
	}
	for i := range d.Items {
		switch item := &d.Items[i]; item.Kind {
		case ir.NumberItem:
			var bits [8]byte
			binary.LittleEndian.PutUint64(bits[:], uint64(item.Bits))
			copy(s.Data[at:], bits[:item.Size()])
		case ir.StringItem:
			copy(s.Data[at:], item.Text)
		}
		at += d.Items[i].Size()
	}
}

// addReloc relocates a field of a section, and reports whether the addend fits.
func (c *compiler) addReloc(s *object.Section, r object.Reloc) bool {
	s.Relocs = append(s.Relocs, r)
	if c.file.HasAddends() {
		return c.file.Target.Arch.PtrSize() == 8 || r.Addend >= -1<<31 && r.Addend < 1<<32
	}
	return c.set.PutAddend(r.Type, s.Data[r.Offset:], r.Addend)
}

// addressReloc returns the relocation of an address that takes the given number of bytes.
// On a 32-bit target, the upper half of eight stays zero.
func (c *compiler) addressReloc(size int64) uint32 {
	if size == 8 && c.set.Abs64 != 0 {
		return c.set.Abs64
	}
	return c.set.Abs32
}

func (c *compiler) relocate() error {
	for _, f := range c.emitted {
		c.relocateFunc(f)
	}
	for n, d := range c.module.Data {
		entry := c.file.Symbols[c.entry(c.ofData[n])]
		at := entry.Value
		for i := range d.Items {
			if item := &d.Items[i]; item.Kind == ir.AddressItem {
				c.addReloc(entry.Section, object.Reloc{
					Offset: at, Type: c.addressReloc(item.Size()), Symbol: c.entry(c.numbers[item.Text]), Addend: item.Bits,
				})
			}
			at += d.Items[i].Size()
		}
	}
	byOffset := func(x, y object.Reloc) int { return cmp.Compare(x.Offset, y.Offset) }
	for _, s := range c.file.Sections {
		if !slices.IsSortedFunc(s.Relocs, byOffset) {
			slices.SortStableFunc(s.Relocs, byOffset)
		}
	}
	return nil
}

func (c *compiler) relocateFunc(f *function) {
	for _, r := range f.code.Relocs {
		symbol := f.pool
		if r.Symbol != mach.PoolSymbol {
			symbol = c.entry(r.Symbol)
		}
		if !c.addReloc(f.section, object.Reloc{Offset: f.offset + int64(r.Offset), Type: r.Type, Symbol: symbol, Addend: r.Addend}) {
			c.fail(&f.Decl, "has a relocation that cannot hold its addend, %d", r.Addend)
		}
	}
	for _, entry := range f.code.Cases {
		pool := c.file.Symbols[f.pool]
		at, target := pool.Value+int64(entry.Entry), f.offset+int64(entry.Target)
		if pool.Section == f.section {
			binary.LittleEndian.PutUint32(pool.Section.Data[at:], uint32(target-pool.Value-int64(entry.Table)))
			continue
		}
		c.addReloc(pool.Section, object.Reloc{
			Offset: at, Type: c.set.Rel32, Symbol: c.anchor(f.section), Addend: target + int64(entry.Entry-entry.Table),
		})
	}
}

// reference appends a relocated field of the given size to a section.
func (c *compiler) reference(s *object.Section, size int, kind uint32, symbol object.SymbolID, addend int64) {
	s.Data = append(s.Data, make([]byte, size)...)
	c.addReloc(s, object.Reloc{Offset: int64(len(s.Data) - size), Type: kind, Symbol: symbol, Addend: addend})
}
