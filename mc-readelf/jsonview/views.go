package jsonview

import (
	"debug/elf"
	"fmt"
	"slices"

	"mc/lib/elffile"
	"mc/lib/melf"
	"mc/mc-readelf/listing"
	"mc/mc-readelf/names"
	"mc/mc-readelf/object"
	"mc/mc-readelf/view"
)

// Object prints the selected views of a file.
func (p *Printer) Object(source view.Source, f *object.File) {
	p.file = f
	o := p.options
	p.nest("", "{}", func() {
		put(p, "file", source.Path)
		if source.Member != "" {
			put(p, "member", source.Member)
		}
		for _, step := range []struct {
			wanted bool
			key    string
			print  func(key string)
		}{
			{o.Header, "header", p.header},
			{o.Sections, "sections", p.sections},
			{o.Groups, "groups", p.groups},
			{o.Segments, "segments", p.segments},
			{o.Dynamic, "dynamic", p.dynamic},
			{o.Relocations, "relocations", p.relocations},
			{o.Unwind, "unwind", p.unwind},
			{o.Symbols || o.DynamicSymbols, "symbols", p.symbols},
			{o.Histogram, "histograms", p.histograms},
			{o.Versions, "versions", p.versions},
			{len(o.HexDumps) > 0, "hex_dumps", p.hexDumps},
			{len(o.StringDumps) > 0, "string_dumps", p.stringDumps},
			{o.Notes, "notes", p.notes},
			{o.Attributes, "attributes", p.attributes},
			{o.Disassemble, "disassembly", p.disassembly},
			{o.Sizes, "sizes", func(key string) { put(p, key, f.Sizes(o.SizeLimit)) }},
		} {
			if step.wanted {
				step.print(step.key)
			}
		}
		put(p, "warnings", some(f.Warnings()))
	})
}

// Index prints an archive's index.
func (p *Printer) Index(index view.Index) {
	type record struct {
		Member  string   `json:"member"`
		Offset  uint64   `json:"offset"`
		Symbols []string `json:"symbols"`
	}
	p.nest("", "{}", func() {
		put(p, "file", index.Path)
		list(p, "index", slices.Values(index.Members), func(m view.IndexedMember) record { return record{m.Member, m.Offset, m.Symbols} })
	})
}

func (p *Printer) header(key string) {
	f := p.file
	h := &f.Header
	kind, _ := names.FileType(f.Type(), false)
	order, version := "little", h.Ident[elf.EI_ABIVERSION]
	if f.Big {
		order = "big"
	}
	put(p, key, struct {
		Class          int      `json:"class"`
		ByteOrder      string   `json:"byte_order"`
		ABI            string   `json:"os_abi"`
		ABIVersion     uint8    `json:"abi_version"`
		ABIVersionName string   `json:"abi_version_name,omitempty"`
		Type           string   `json:"type"`
		PIE            bool     `json:"pie"`
		Machine        string   `json:"machine"`
		MachineNumber  uint16   `json:"machine_number"`
		Entry          hex      `json:"entry"`
		Flags          hex      `json:"flags"`
		FlagNames      []string `json:"flag_names"`
		SegmentsOffset uint64   `json:"segments_offset"`
		SegmentCount   int      `json:"segment_count"`
		SectionsOffset uint64   `json:"sections_offset"`
		SectionCount   int      `json:"section_count"`
	}{
		8 * f.WordSize(), order, f.ABI(), version, f.ABIVersion(version), kind, f.IsPIE(), names.Machine(f.Machine), h.Machine,
		hex(h.Entry), hex(h.Flags), some(f.MachineFlags(h.Flags)), h.Phoff, len(f.Segments), h.Shoff, len(f.Sections),
	})
}

func (p *Printer) sections(key string) {
	type record struct {
		Index        int    `json:"index"`
		Name         string `json:"name"`
		Type         string `json:"type"`
		Flags        string `json:"flags"`
		Address      hex    `json:"address"`
		Offset       uint64 `json:"offset"`
		Size         uint64 `json:"size"`
		EntrySize    uint64 `json:"entry_size"`
		Link         uint32 `json:"link"`
		Info         uint32 `json:"info"`
		Align        uint64 `json:"align"`
		Compression  string `json:"compression,omitempty"`
		UnpackedSize uint64 `json:"unpacked_size,omitempty"`
	}
	f := p.file
	list(p, key, upTo(len(f.Sections)), func(i int) record {
		s := &f.Sections[i]
		r := record{i, f.SectionName(uint32(i)), f.SectionType(elf.SectionType(s.Type)), string(f.AppendSectionFlags(nil, s.Flags)),
			hex(s.Addr), s.Off, s.Size, s.Entsize, s.Link, s.Info, s.Addralign, "", 0}
		if c, ok := f.Compression(uint32(i)); ok {
			r.Compression, r.UnpackedSize = names.Compression(c.Type), c.Size
		}
		return r
	})
}

func (p *Printer) groups(key string) {
	type record struct {
		Section   uint32   `json:"section"`
		Signature string   `json:"signature"`
		COMDAT    bool     `json:"comdat"`
		Members   []uint32 `json:"members"`
	}
	list(p, key, slices.Values(p.file.SectionsOf(elf.SHT_GROUP)), func(index uint32) record {
		g := p.file.Group(index)
		return record{index, g.Signature, g.Flags&elffile.GroupCOMDAT != 0, some(g.Members)}
	})
}

func (p *Printer) segments(key string) {
	type record struct {
		Type        string   `json:"type"`
		Flags       string   `json:"flags"`
		Offset      uint64   `json:"offset"`
		Address     hex      `json:"address"`
		Physical    hex      `json:"physical_address"`
		FileSize    uint64   `json:"file_size"`
		MemorySize  uint64   `json:"memory_size"`
		Align       uint64   `json:"align"`
		Sections    []uint32 `json:"sections"`
		Interpreter string   `json:"interpreter,omitempty"`
		HeapLimit   *uint64  `json:"heap_limit,omitempty"`
	}
	f := p.file
	list(p, key, slices.Values(f.Segments), func(s elf.Prog64) record {
		flags := slices.DeleteFunc([]byte(names.SegmentFlags(s.Flags)), func(c byte) bool { return c == ' ' })
		r := record{f.SegmentType(elf.ProgType(s.Type)), string(flags), s.Off, hex(s.Vaddr), hex(s.Paddr), s.Filesz, s.Memsz,
			s.Align, some(f.SectionsIn(&s)), f.Interpreter(&s), nil}
		if f.OSABI == melf.OSABI && elf.ProgType(s.Type) == melf.ProgHeap {
			r.HeapLimit = &s.Paddr
		}
		return r
	})
}

func (p *Printer) dynamic(key string) {
	type record struct {
		Tag    string   `json:"tag"`
		Value  hex      `json:"value"`
		String *string  `json:"string,omitempty"`
		Flags  []string `json:"flags,omitzero"`
	}
	d := p.file.Dynamic()
	list(p, key, slices.Values(d.Entries), func(e elf.Dyn64) record {
		r := record{Tag: p.file.DynamicTag(elf.DynTag(e.Tag)), Value: hex(e.Val)}
		if text, ok := d.String(e); ok {
			r.String = &text
		}
		if flags, ok := names.DynamicFlags(elf.DynTag(e.Tag), e.Val); ok {
			r.Flags = some(flags)
		}
		return r
	})
}

func (p *Printer) histograms(key string) {
	type record struct {
		GNU     bool  `json:"gnu"`
		Buckets int   `json:"buckets"`
		Counts  []int `json:"counts"`
	}
	list(p, key, slices.Values(p.file.HashTables()), func(t object.HashTable) record { return record{t.GNU, t.Buckets, t.Counts} })
}

// dumps prints an object for each section that is asked for, around what fill makes of its contents.
func (p *Printer) dumps(key string, requests []string, fill func(data []byte, address uint64)) {
	f := p.file
	sections, _ := f.Select(requests)
	p.nest(key, "[]", func() {
		for _, index := range sections {
			p.nest("", "{}", func() {
				put(p, "section", index)
				put(p, "name", f.SectionName(index))
				fill(f.Dump(index, p.options.Decompress), f.Sections[index].Addr)
			})
		}
	})
}

func (p *Printer) hexDumps(key string) {
	p.dumps(key, p.options.HexDumps, func(data []byte, address uint64) {
		put(p, "address", hex(address))
		put(p, "data", fmt.Sprintf("%x", data))
	})
}

func (p *Printer) stringDumps(key string) {
	type record struct {
		Offset int    `json:"offset"`
		Text   string `json:"text"`
	}
	p.dumps(key, p.options.StringDumps, func(data []byte, _ uint64) {
		p.nest("strings", "[]", func() {
			for offset, text := range object.Strings(data) {
				put(p, "", record{offset, string(text)})
			}
		})
	})
}

func (p *Printer) notes(key string) {
	type file struct {
		Name  string `json:"name"`
		Start hex    `json:"start"`
		End   hex    `json:"end"`
		Page  uint64 `json:"page"`
	}
	type record struct {
		Section  uint32         `json:"section"`
		Owner    string         `json:"owner"`
		Type     uint32         `json:"type"`
		TypeName string         `json:"type_name"`
		Data     string         `json:"data"`
		Fields   []object.Field `json:"fields"`
		Files    []file         `json:"files,omitempty"`
	}
	p.nest(key, "[]", func() {
		for _, area := range p.file.NoteAreas() {
			for _, n := range p.file.Notes(area) {
				r := record{area.Section, n.Owner, n.Type, n.TypeName, fmt.Sprintf("%x", n.Data), some(n.Fields), nil}
				for _, m := range n.Files {
					r.Files = append(r.Files, file{m.Name, hex(m.Start), hex(m.End), m.Page})
				}
				put(p, "", r)
			}
		}
	})
}

func (p *Printer) attributes(key string) {
	type record struct {
		Vendor     string             `json:"vendor"`
		Scope      string             `json:"scope"`
		Indexes    []uint64           `json:"indexes,omitempty"`
		Attributes []object.Attribute `json:"attributes"`
		Data       string             `json:"data,omitempty"`
	}
	p.nest(key, "[]", func() {
		for _, vendor := range p.file.Attributes() {
			for _, s := range vendor.Scopes {
				put(p, "", record{vendor.Name, s.Kind, s.Indexes, some(s.Attributes), fmt.Sprintf("%x", s.Raw)})
			}
		}
	})
}

// place is an address with its symbol.
type place struct {
	Address hex    `json:"address"`
	Symbol  string `json:"symbol,omitempty"`
	Offset  uint64 `json:"offset,omitempty"`
}

func newPlace(at object.Place) *place { return &place{hex(at.Address), at.Symbol, at.Offset} }

func (p *Printer) unwind(key string) {
	type step struct {
		Code string `json:"code"`
		Text string `json:"text"`
	}
	type record struct {
		Section     uint32 `json:"section"`
		Function    *place `json:"function"`
		CanUnwind   bool   `json:"can_unwind"`
		Table       *hex   `json:"table,omitempty"`
		Personality *place `json:"personality,omitempty"`
		Model       *int   `json:"model,omitempty"`
		Steps       []step `json:"steps"`
	}
	f := p.file
	p.nest(key, "[]", func() {
		if f.Machine != elf.EM_ARM {
			return
		}
		unwinder := f.Unwinder()
		for _, index := range f.SectionsOf(elffile.SectionARMExidx) {
			for e := range unwinder.Entries(index) {
				r := record{Section: index, Function: newPlace(e.Function), CanUnwind: e.InTable || e.Word != object.CannotUnwind, Steps: []step{}}
				if e.InTable {
					r.Table = new(hex(e.Table))
				}
				if e.Personality != nil {
					r.Personality = newPlace(*e.Personality)
				} else if e.Model >= 0 {
					r.Model = &e.Model
				}
				for _, s := range e.Steps {
					r.Steps = append(r.Steps, step{fmt.Sprintf("%x", s.Code), s.Text})
				}
				put(p, "", r)
			}
		}
	})
}

func (p *Printer) disassembly(key string) {
	type record struct {
		Address     hex          `json:"address"`
		Code        string       `json:"code"`
		Text        string       `json:"text"`
		Target      *place       `json:"target,omitempty"`
		Relocations []relocation `json:"relocations,omitempty"`
	}
	instruction := func(in listing.Instruction) record {
		r := record{Address: hex(in.Address), Code: fmt.Sprintf("%x", in.Code), Text: in.Text}
		if in.Reference.Symbol != "" {
			r.Target = newPlace(in.Reference)
		}
		for _, entry := range in.Relocations {
			r.Relocations = append(r.Relocations,
				relocation{Offset: hex(entry.Offset), Type: entry.Type, Symbol: p.file.Display(entry.Symbol), Addend: &entry.Addend})
		}
		return r
	}
	p.nest(key, "[]", func() {
		for section := range listing.Sections(p.file, p.options.Function) {
			for _, block := range section.Blocks {
				p.nest("", "{}", func() {
					put(p, "section", section.Index)
					put(p, "name", p.file.Display(block.Name))
					put(p, "address", hex(block.Address))
					list(p, "instructions", section.Instructions(&block), instruction)
				})
			}
		}
	})
}
