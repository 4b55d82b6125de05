package link

import (
	"debug/elf"
	"strconv"
	"strings"

	"mc/lib/mem"
	"mc/mc-ld/layout"
)

// definedSymbols holds the symbols that scripts and the linker itself define.
type definedSymbols struct {
	values []func() layout.Value // beside the linker's own symbols; nil for one that it only refers to
	// overridden holds the inputs' definitions that scripts replace, which their expressions can still read.
	overridden map[symID]symbolRef
	bounds     map[symID][]secID // the sections that a __start_ or __stop_ symbol keeps alive
	scripted   map[symID]*layout.Symbol
	warnings   map[symID]string
	roots      []symID // for garbage collection
	gotSymbol  bool    // something refers to _GLOBAL_OFFSET_TABLE_
}

// addOwnSymbol adds an entry for a symbol to the linker's own file.
func (l *linker) addOwnSymbol(id symID, sym elf.Sym64, value func() layout.Value) symbolRef {
	l.own.syms, l.own.ids, l.values = mem.Append(l.own.syms, sym), mem.Append(l.own.ids, id), mem.Append(l.values, value)
	return symbolRef{0, uint32(len(l.own.syms) - 1)}
}

// valueOf returns what gives a symbol its value, or nil if the linker does not define it.
func (l *linker) valueOf(id symID) func() layout.Value {
	if def := l.defs[id]; def.file == 0 {
		return l.values[def.index]
	}
	return nil
}

// define makes the linker the definer of a symbol. value is called when addresses are known.
func (l *linker) define(id symID, flags flag, isAbsolute bool, value func() layout.Value) {
	sym := elf.Sym64{Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_NOTYPE), Shndx: 1}
	if isAbsolute {
		sym.Shndx = uint16(elf.SHN_ABS)
	}
	l.defs[id] = l.addOwnSymbol(id, sym, value)
	l.states[id] = symbolState{l.states[id].flags | flags | mentioned, strongDef}
}

// lacking returns the symbol with a name if something refers to it and no object defines it, or else 0.
func (l *linker) lacking(name string) symID {
	id := l.names.Find(name)
	if s := l.states[id]; id != 0 && s.rank <= sharedDef && (s.flags&mentioned != 0 || s.rank == undefined && s.flags&wantedByShared != 0) {
		return id
	}
	return 0
}

func (l *linker) provide(name string, flags flag, value func() layout.Value) symID {
	id := l.lacking(name)
	if id != 0 {
		l.define(id, flags, false, value)
	}
	return id
}

func (l *linker) defineSymbols() {
	l.overridden = map[symID]symbolRef{}
	l.bounds, l.scripted, l.warnings = map[symID][]secID{}, map[symID]*layout.Symbol{}, map[symID]string{}
	l.defineScriptSymbols()
	if l.relocatable() {
		return
	}
	startOf := func(id secID) func() layout.Value {
		return func() layout.Value { return layout.Value{Addr: l.addr(id), Out: l.secs[id].Out} }
	}
	header := func() layout.Value { return layout.Value{Addr: l.layout.HeaderAddr, Out: l.firstOutput(elf.SHF_ALLOC)} }
	l.gotSymbol = l.provide("_GLOBAL_OFFSET_TABLE_", hidden, startOf(l.gotBaseSection())) != 0
	l.provide("__ehdr_start", hidden, header)
	l.provide("__dso_handle", hidden, header)
	if l.dynamic {
		l.define(l.intern("_DYNAMIC"), hidden, false, startOf(l.made.dynamic))
	}
	if l.cfg.EHFrameHdr {
		l.provide("__GNU_EH_FRAME_HDR", hidden, startOf(l.made.ehFrameHdr))
	}
	base := l.provide("_TLS_MODULE_BASE_", hidden, func() layout.Value {
		return layout.Value{Addr: l.tls.Vaddr, Out: l.firstOutput(elf.SHF_TLS)}
	})
	if base != 0 {
		l.elfSymbol(l.defs[base]).Info = elf.ST_INFO(elf.STB_GLOBAL, elf.STT_TLS)
	}
	l.defineBounds()
}

func (l *linker) firstOutput(with elf.SectionFlag) uint32 {
	for _, out := range l.layout.Outputs {
		if out.Flags&with != 0 {
			return out.ID
		}
	}
	return 0
}

// defineScriptSymbols enables the scripts' assignments. One PROVIDE may be what refers to the symbol of another.
func (l *linker) defineScriptSymbols() {
	for again := true; again; {
		again = false
		for i := range l.layout.Symbols {
			s := &l.layout.Symbols[i]
			if s.Enabled || s.Provide && l.lacking(s.Name) == 0 {
				continue
			}
			id, flags := l.intern(s.Name), flag(0)
			if s.Hidden {
				flags = hidden
			}
			if l.states[id].rank > sharedDef {
				l.overridden[id] = l.defs[id]
			}
			l.define(id, flags, s.Absolute, func() layout.Value { return s.Value })
			s.Enabled, l.scripted[id] = true, s
			for _, name := range s.Uses {
				l.want(name)
				again = true
			}
		}
	}
	for id := range l.scripted {
		if to := l.aliasOf(id); to != id && l.states[to].rank > sharedDef {
			sym, original := l.elfSymbol(l.defs[id]), l.elfSymbol(l.defs[to])
			if sym.Info = elf.ST_INFO(elf.STB_GLOBAL, elf.ST_TYPE(original.Info)); elf.ST_TYPE(sym.Info) == elf.STT_GNU_IFUNC {
				resolver := l.files[l.defs[to].file].sectionOf(l.defs[to].index)
				l.values[l.defs[id].index] = func() layout.Value {
					return layout.Value{Addr: l.resolverOf(&referent{id: to}), Out: l.secs[resolver].Out}
				}
			}
			sym.Shndx = 1
			if original.Shndx == uint16(elf.SHN_ABS) {
				sym.Shndx = original.Shndx
			}
		}
	}
}

// aliasOf follows assignments of one symbol to another, and returns the last.
func (l *linker) aliasOf(id symID) symID {
	for range len(l.scripted) { // enough for any chain that is not a circle
		s := l.scripted[id]
		if s == nil || s.Alias == "" {
			break
		}
		id = l.names.Find(s.Alias)
	}
	return id
}

// defineBounds defines __start_X and __stop_X for sections named X.
func (l *linker) defineBounds() {
	type bound struct {
		id       symID
		atEnd    bool
		name     string
		sections []secID
	}
	var bounds []bound
	places := map[symID]int{}
	var symbol []byte
	for _, f := range l.files {
		for _, sec := range f.cNamed {
			name := l.sectionName(sec)
			for end, prefix := range [...]string{"__start_", "__stop_"} {
				symbol = append(append(symbol[:0], prefix...), name...)
				id := l.lacking(mem.String(symbol))
				if id == 0 {
					continue
				}
				place, ok := places[id]
				if !ok {
					place, places[id], bounds = len(bounds), len(bounds), mem.Append(bounds, bound{id: id, atEnd: end == 1, name: name})
				}
				bounds[place].sections = append(bounds[place].sections, sec)
			}
		}
	}
	flags := map[string]flag{"": protected, "protected": protected, "hidden": hidden, "internal": hidden}[l.cfg.StartStopVisibility]
	for i := range bounds {
		b := &bounds[i]
		l.define(b.id, flags, false, func() layout.Value { return l.boundOf(b.sections, b.atEnd) })
		if l.cfg.GCSections && (!l.cfg.StartStopGC || strings.HasPrefix(b.name, "__libc_")) {
			l.bounds[b.id] = b.sections
		}
	}
}

// boundOf returns the start or the end of the first output section that holds one of the sections.
func (l *linker) boundOf(sections []secID, atEnd bool) layout.Value {
	for _, id := range sections {
		if out := l.secs[id].Out; out != 0 && atEnd {
			return layout.Value{Addr: l.layout.ByID[out].Addr + l.layout.ByID[out].Size, Out: out}
		} else if out != 0 {
			return layout.Value{Addr: l.layout.ByID[out].Addr, Out: out}
		}
	}
	return layout.Value{Addr: l.layout.HeaderAddr, Out: l.firstOutput(elf.SHF_ALLOC)}
}

// finishDefinedSymbols marks the symbols whose first reference has a side effect.
func (l *linker) finishDefinedSymbols() {
	for id := range l.bounds {
		l.syms[id].attrs |= noticed
	}
	for _, f := range l.files {
		for _, w := range f.linkWarnings {
			if w.symbol == "" {
				l.log.warnf("%s: %s", f, w.text)
			} else if id := l.names.Find(w.symbol); id != 0 && l.defs[id].file == f.id {
				l.warnings[id] = w.text
				l.syms[id].attrs |= noticed
			}
		}
	}
}

func (l *linker) settleDefinedSymbols() {
	for _, id := range l.own.ids {
		if value := l.valueOf(id); value != nil && l.syms[id].sec == 0 { // or else it is an ifunc, and its PLT entry has become its address
			l.syms[id].addr = value().Addr
		}
	}
}

// layoutHost answers the layout's questions.
type layoutHost struct{ l *linker }

func (h layoutHost) SectionName(id secID) string { return h.l.sectionName(id) }
func (h layoutHost) LinkedTo(id secID) secID     { return h.l.linkedTo(id) }
func (h layoutHost) Warn(err error)              { h.l.log.warn(err) }

func (h layoutHost) SectionFile(id secID) (path, member string) {
	if f := h.l.files[h.l.inputs[id].file]; f != h.l.own {
		return f.path, f.member
	}
	return "", ""
}

func (h layoutHost) Lookup(name string) (layout.Value, bool) {
	l := h.l
	id := l.names.Find(name)
	if id == 0 || int(id) >= len(l.syms) {
		return layout.Value{}, false
	}
	sec, offset := l.syms[id].sec, l.details[id].value
	switch ref, overridden := l.overridden[id]; {
	case overridden:
		sec, offset = l.files[ref.file].sectionOf(ref.index), l.elfSymbol(ref).Value
	case l.scripted[id] != nil || l.states[id].rank <= sharedDef && sec == 0:
		return layout.Value{}, false
	case l.valueOf(id) != nil:
		return l.valueOf(id)(), true
	case sec == 0:
		offset = l.syms[id].addr
	}
	if sec == 0 {
		return layout.Value{Addr: offset}, true
	}
	return layout.Value{Addr: l.addressIn(sec, offset), Out: l.secs[sec].Out}, true
}

func parseAddress(text string) (uint64, bool) {
	if text == "" || text[0] < '0' || text[0] > '9' {
		return 0, false
	}
	addr, err := strconv.ParseUint(text, 0, 64)
	return addr, err == nil
}

// entryAddress returns e_entry.
func (l *linker) entryAddress() uint64 {
	if id := l.names.Find(l.entryName); id != 0 && l.states[id].rank > sharedDef {
		return l.syms[id].addr
	}
	addr, isNumber := parseAddress(l.entryName)
	if isNumber || l.entryName == "" {
		return addr
	}
	for _, out := range l.layout.Outputs {
		if out.Name == ".text" && l.executable() {
			addr = out.Addr
		}
	}
	if l.usesScriptDefaultEntry() {
		if id := l.names.Find("start"); id != 0 && l.states[id].rank > sharedDef {
			return l.syms[id].addr
		}
	} else if l.cfg.RequireEntry {
		hint := ""
		if l.entryName == "_start" {
			hint = ", and the listed objects define neither main nor init, life and fini"
		}
		l.log.errorf("no entry point: nothing defines %s%s", l.entryName, hint)
	} else {
		l.log.warnf("cannot find entry symbol %s; defaulting to %#x", l.entryName, addr)
	}
	return addr
}
