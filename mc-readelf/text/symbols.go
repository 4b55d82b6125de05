package text

import (
	"debug/elf"
	"fmt"
	"strconv"

	"mc/lib/elffile"
	"mc/mc-readelf/names"
	"mc/mc-readelf/object"
)

func (p *Printer) symbols() {
	f, o := p.file, p.options
	switch {
	case o.Symbols && o.UseDynamic && len(f.DynamicSymbols().List) > 0:
		p.symbolTable("for image", f.DynamicSymbols())
	case len(f.Sections) > 0 && (o.DynamicSymbols || !o.UseDynamic):
		for _, index := range f.SectionsOf(elf.SHT_SYMTAB, elf.SHT_DYNSYM) {
			if o.Symbols || f.Sections[index].Type == uint32(elf.SHT_DYNSYM) {
				p.symbolTable("'"+p.sectionName(index)+"'", f.Symbols(index))
			}
		}
	case o.Symbols:
		p.print("\nDynamic symbol information is not available for displaying symbols.\n")
	}
}

func (p *Printer) symbolTable(title string, t *object.Symbols) {
	f := p.file
	p.write(p.line().str("\nSymbol table ").str(title).str(" contains ").str(entries(len(t.List))).str(":\n"))
	p.write(p.line().str("   Num:    Value").pad(p.digits() - 6).str("Size Type    Bind   Vis      Ndx Name\n"))
	p.rows(len(t.List), func(b line, i int) line {
		s := &t.List[i]
		b = b.dec(uint64(i), 6).str(": ").hex(s.Value, p.digits()).str(" ")
		if s.Size <= 99999 {
			b = b.dec(s.Size, 5)
		} else {
			b = b.str("0x").hex(s.Size, 0)
		}
		b = b.str(" ").left(f.SymbolType(elf.ST_TYPE(s.Info)), 7).str(" ").left(f.SymbolBinding(elf.ST_BIND(s.Info)), 6)
		b = b.str(" ").left(names.Visibility(s.Other), 7)
		if other := f.SymbolOther(s.Other); other != "" {
			b = b.str(" [").str(other).str("] ")
		}
		switch section, special := t.Place(i); {
		case special != "":
			b = b.str(" ").right(special, 4)
		case int(section) < len(f.Sections) || len(f.Sections) == 0:
			b = b.str(" ").dec(uint64(section), 4)
		default:
			b = fmt.Appendf(b, " bad section index[%3d]", section)
		}
		name := t.Name(i)
		v := t.Version(i, name)
		index, room := "", 21
		if v.Needed {
			index = " (" + strconv.Itoa(int(v.Index)) + ")"
		}
		if !p.options.Wide { // the version shares the name's column
			room = max(room-len(v.Separator())-len(v.Name)-len(index), -len(spaces))
		}
		return p.name(b.str(" "), name, room).str(v.Separator()).str(safe(v.Name)).str(index).str("\n")
	})
}

func (p *Printer) relocations() {
	found := false
	for t := range p.file.Relocations(p.options.UseDynamic) {
		found = true
		if t.Section == 0 {
			p.printf("\n'%s' relocation section at offset %s contains %d bytes:\n", t.Name, names.Hex(t.Offset), t.Size)
		} else {
			b := p.line().str("\nRelocation section '").str(p.sectionName(t.Section)).str("' at offset 0x").hex(t.Offset, 0)
			p.write(b.str(" contains ").str(entries(t.Count)).str(":\n"))
		}
		if t.Kind == elffile.SectionRELR {
			p.packedRelocations(t)
			continue
		}
		p.relocationHeading(t)
		p.rows(len(t.List), func(b line, i int) line { return p.relocation(b, t, &t.List[i]) })
	}
	switch {
	case found:
	case p.options.UseDynamic:
		p.print("\nThere are no dynamic relocations in this file.\n")
	case p.file.HasDynamicRelocations():
		p.print("\nThere are no static relocations in this file.\nTo see the dynamic relocations add --use-dynamic to the command line.\n")
	default:
		p.print("\nThere are no relocations in this file.\n")
	}
}

func (p *Printer) packedRelocations(t *object.Relocations) {
	count := 0
	for range t.Addresses() {
		count++
	}
	p.printf("  %s\n", plural(count, "offset", "offsets"))
	for address := range t.Addresses() {
		p.write(p.line().hex(address, p.digits()).str("\n"))
	}
}

func (p *Printer) relocationHeading(t *object.Relocations) {
	small := " Offset     Info    Type            Sym.Value  Sym. Name"
	if p.options.Wide {
		small = " Offset     Info    Type                Sym. Value  Symbol's Name"
	}
	p.print(p.layout(small,
		"    Offset             Info             Type               Symbol's Value  Symbol's Name",
		"  Offset          Info           Type           Sym. Value    Sym. Name"))
	if t.Kind == elf.SHT_RELA {
		p.print(" + Addend")
	}
	p.print("\n")
}

func (p *Printer) relocation(b line, t *object.Relocations, r *elf.Rela64) line {
	f := p.file
	digits, info := p.digits(), r.Info
	if !f.Is64 {
		info = uint64(elf.R_INFO32(elf.R_SYM64(info), elf.R_TYPE64(info)))
	} else if !p.options.Wide {
		digits = 12
	}
	b = b.hex(r.Off, digits).str("  ").hex(info, digits).str(" ")
	switch name := names.Relocation(f.Machine, t.Type(r)); {
	case name == "":
		b = fmt.Appendf(b, "unrecognized: %-7x", t.Type(r))
	case p.options.Wide:
		b = b.left(name, 22)
	default:
		b = b.left(cut(name, 17), 17)
	}
	addend, negative := uint64(max(r.Addend, -r.Addend)), r.Addend < 0
	switch i, ok := t.Symbol(r); {
	case ok:
		b = p.relocationSymbol(b.str(" "), t.Symbols, i)
		if t.Kind == elf.SHT_RELA && negative {
			b = b.str(" - ").hex(addend, 0)
		} else if t.Kind == elf.SHT_RELA {
			b = b.str(" + ").hex(addend, 0)
		}
	case i == 0 && t.Kind == elf.SHT_RELA:
		b = b.pad(p.digits() + 4)
		if negative {
			b = b.str("-")
		}
		b = b.hex(addend, 0)
	}
	if f.Machine == elf.EM_SPARCV9 && t.Type(r) == uint32(elf.R_SPARC_OLO10) {
		b = b.str(" + ").hex(uint64(int32(r.Info)>>8), 0)
	}
	if f.Machine == elf.EM_MIPS && f.Is64 { // three types to a relocation
		for n := 2; n <= 3; n++ {
			b = fmt.Appendf(b, "\n                    Type%d: %-17.17s", n, names.Relocation(f.Machine, uint32(r.Info>>(8*n-8)&0xff)))
		}
	}
	return b.str("\n")
}

func (p *Printer) relocationSymbol(b line, t *object.Symbols, i int) line {
	s, name := &t.List[i], t.Name(i)
	v := t.Version(i, name)
	switch {
	case elf.ST_TYPE(s.Info) == elf.STT_GNU_IFUNC: // its value is not what is used, so it is shown as a call
		start, width := len(b), 8
		if p.file.Is64 {
			width = 14
		}
		b = p.name(b, name, width)
		gap := max(width+1-(len(b)-start), 1)
		b = b.str(v.Separator()).str(safe(v.Name)).str("()").pad(gap)
	case p.file.Is64:
		b = b.hex(s.Value, 16).str(" ")
	default:
		b = b.hex(s.Value, 8).str("   ")
	}
	if s.Name == 0 && elf.ST_TYPE(s.Info) != elf.STT_SECTION {
		return b.str("<null>")
	}
	return p.name(b, name, 22).str(v.Separator()).str(safe(v.Name))
}
