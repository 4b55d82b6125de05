package jsonview

import (
	"cmp"
	"debug/elf"
	"slices"

	"mc/lib/elffile"
	"mc/mc-readelf/names"
	"mc/mc-readelf/object"
)

func (p *Printer) symbols(key string) {
	f, o := p.file, p.options
	p.nest(key, "[]", func() {
		if o.UseDynamic {
			p.symbolTable("DYNAMIC", f.DynamicSymbols())
			return
		}
		for _, index := range f.SectionsOf(elf.SHT_SYMTAB, elf.SHT_DYNSYM) {
			if o.Symbols || f.Sections[index].Type == uint32(elf.SHT_DYNSYM) {
				p.symbolTable(f.SectionName(index), f.Symbols(index))
			}
		}
	})
}

func (p *Printer) symbolTable(name string, t *object.Symbols) {
	type record struct {
		Name       string  `json:"name"`
		Value      hex     `json:"value"`
		Size       uint64  `json:"size"`
		Type       string  `json:"type"`
		Binding    string  `json:"binding"`
		Visibility string  `json:"visibility"`
		Other      string  `json:"other,omitempty"`
		Section    *uint32 `json:"section,omitempty"`
		Special    string  `json:"special,omitempty"`
		Version    string  `json:"version,omitempty"`
		Default    bool    `json:"default_version,omitempty"`
	}
	f := p.file
	p.nest("", "{}", func() {
		put(p, "section", t.Section)
		put(p, "name", name)
		list(p, "entries", upTo(len(t.List)), func(i int) record {
			s, name := &t.List[i], t.Name(i)
			v := t.Version(i, name)
			r := record{f.Display(name), hex(s.Value), s.Size, f.SymbolType(elf.ST_TYPE(s.Info)), f.SymbolBinding(elf.ST_BIND(s.Info)),
				names.Visibility(s.Other), f.SymbolOther(s.Other), nil, "", v.Name, v.Separator() == "@@"}
			section, special := t.Place(i)
			r.Special = special
			if special == "" {
				r.Section = &section
			}
			return r
		})
	})
}

type relocation struct {
	Offset      hex    `json:"offset"`
	Type        string `json:"type"`
	TypeNumber  uint32 `json:"type_number,omitempty"`
	Symbol      string `json:"symbol,omitempty"`
	SymbolIndex int    `json:"symbol_index,omitempty"`
	Version     string `json:"version,omitempty"`
	Addend      *int64 `json:"addend,omitempty"`
}

func (p *Printer) relocations(key string) {
	f := p.file
	p.nest(key, "[]", func() {
		for t := range f.Relocations(p.options.UseDynamic) {
			p.nest("", "{}", func() {
				put(p, "section", t.Section)
				put(p, "name", t.Name)
				put(p, "type", f.SectionType(t.Kind))
				if t.Kind == elffile.SectionRELR {
					list(p, "entries", t.Addresses(), func(at uint64) relocation { return relocation{Offset: hex(at), Type: "RELATIVE"} })
					return
				}
				list(p, "entries", slices.Values(t.List), func(entry elf.Rela64) relocation {
					kind := t.Type(&entry)
					r := relocation{Offset: hex(entry.Off), Type: cmp.Or(names.Relocation(f.Machine, kind), "unrecognized"), TypeNumber: kind}
					if i, ok := t.Symbol(&entry); ok {
						name := t.Symbols.Name(i)
						r.Symbol, r.SymbolIndex, r.Version = f.Display(name), i, t.Symbols.Version(i, name).Name
					}
					if t.Kind == elf.SHT_RELA {
						r.Addend = &entry.Addend
					}
					return r
				})
			})
		}
	})
}

func (p *Printer) versions(key string) {
	type version struct {
		Name    string   `json:"name"`
		Index   uint16   `json:"index"`
		Flags   []string `json:"flags"`
		File    string   `json:"file,omitempty"`
		Parents []string `json:"parents,omitempty"`
	}
	type use struct {
		Index  uint16 `json:"index"`
		Hidden bool   `json:"hidden"`
	}
	f := p.file
	each := func(key string, kind elf.SectionType, print func(section uint32)) {
		p.nest(key, "[]", func() {
			for _, section := range f.SectionsOf(kind) {
				print(section)
			}
		})
	}
	p.nest(key, "{}", func() {
		each("defined", elf.SHT_GNU_VERDEF, func(section uint32) {
			for _, d := range f.Definitions(section) {
				v := version{Name: d.Names[0].Name, Index: d.Index, Flags: some(names.VersionFlags(d.Flags))}
				for _, parent := range d.Names[1:] {
					v.Parents = append(v.Parents, parent.Name)
				}
				put(p, "", v)
			}
		})
		each("needed", elf.SHT_GNU_VERNEED, func(section uint32) {
			for _, need := range f.Needs(section) {
				for _, v := range need.Versions {
					put(p, "", version{Name: v.Name, Index: v.Index, Flags: some(names.VersionFlags(v.Flags)), File: need.File})
				}
			}
		})
		each("symbols", elf.SHT_GNU_VERSYM, func(section uint32) {
			for _, v := range f.SymbolVersions(section) {
				put(p, "", use{v.Index, v.Hidden})
			}
		})
	})
}
