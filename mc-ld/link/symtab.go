package link

import (
	"debug/elf"
	"encoding/binary"
	"math"
	"strings"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/mc-ld/config"
)

// symtabPart is one file's share of the symbol table and of its names.
type symtabPart struct {
	locals, globals         []symtabEntry // locals includes global symbols that have become local
	nameSize, localNameSize uint64        // the second is part of the first

	firstLocal, firstGlobal uint32
	firstName               uint64
	// localIndexes holds the place in the output of each local symbol, or 0. Only written relocations need it.
	localIndexes []uint32
}

type symtabEntry struct {
	index uint32
	// nameLen is the length of its name or, if negative, the complement of the offset of an equal one among the file's.
	nameLen int32
}

// symbolTable is the plan of .symtab. Section symbols, if any, come first, then the files' locals, then their globals.
type symbolTable struct {
	index         uint32 // of its section
	count, locals uint32
	nameSize      uint64
	retained      map[string]bool // nil unless --retain-symbols-file limits the table
}

func (l *linker) writesRelocs() bool { return l.relocatable() || l.cfg.EmitRelocs }

func (l *linker) hasSymtab() bool { return !l.cfg.StripAll || l.writesRelocs() }

func (l *linker) readRetained() {
	if l.cfg.RetainFile == "" || !l.hasSymtab() {
		return
	}
	source, err := l.openSource(l.cfg.RetainFile)
	l.log.fail(err)
	l.symtab.retained = map[string]bool{}
	for name := range strings.FieldsSeq(source.Text) {
		l.symtab.retained[name] = true
	}
}

// planSymtab gives the symbols that the files have chosen their places.
func (l *linker) planSymtab() {
	t := &l.symtab
	t.count, t.nameSize = 1, 1
	if l.writesRelocs() {
		t.count += uint32(len(l.layout.Outputs))
	}
	for _, f := range l.files {
		f.symtab.firstLocal, f.symtab.firstName = t.count, t.nameSize
		t.count, t.nameSize = t.count+uint32(len(f.symtab.locals)), t.nameSize+f.symtab.nameSize
	}
	t.locals = t.count
	for _, f := range l.files {
		f.symtab.firstGlobal = t.count
		t.count += uint32(len(f.symtab.globals))
	}
	if t.nameSize >= 1<<32 {
		l.log.errorf("the symbols' names take more than 4 GiB; link with -s")
	}
	if l.writesRelocs() {
		l.each(len(l.files), func(_ *worker, i int) { l.numberSymbols(l.files[i]) })
	}
}

// chooseSymbols lists the symbols that a file gives to the table: its live locals, and the globals that it defines
// or is the first to refer to.
func (l *linker) chooseSymbols(w *worker, f *file) {
	part, retained := &f.symtab, l.symtab.retained
	locals, globals := w.chosen[0][:0], w.chosen[1][:0]
	referred := l.referredLocals(f)
	if len(f.strtab) > 16*len(f.syms) { // or the names are few and near
		prefetchNames(w, f, f.syms[:f.firstGlobal])
	}
	var marks ['z' - 'a' + 1]int32 // ARM code has a "$x" or "$d" for each function, and they share their names
	for i := uint32(1); i < f.firstGlobal && f.shared == nil; i++ {
		name, ok := l.keepsLocal(f, i, referred != nil && referred[i])
		if !ok || retained != nil && !retained[name] && !l.writesRelocs() {
			continue
		}
		if isBareMark(name) && part.nameSize <= math.MaxInt32 {
			first := &marks[name[1]-'a']
			if *first != 0 {
				locals = append(locals, symtabEntry{i, *first})
				continue
			}
			*first = ^int32(part.nameSize)
		}
		locals, part.nameSize = append(locals, symtabEntry{i, int32(len(name))}), part.nameSize+uint64(len(name)+1)
	}
	part.localNameSize = part.nameSize
	for i, id := range f.ids {
		index := f.firstGlobal + uint32(i)
		if i < len(f.bindings) && f.bindings[i].rank() == undefined && l.syms[id].sec >= maxMadeSections {
			continue // another object defines it, which spares a miss in l.defs
		}
		if l.defs[id] != (symbolRef{f.id, index}) || l.states[id].flags&mentioned == 0 {
			continue
		}
		attrs, name := l.syms[id].attrs, l.names.Text[id]
		if l.keepsSpelling(f, index) {
			name = f.symbolName(index)
		}
		unused := l.states[id].rank <= sharedDef && attrs&(anyNeeds|isCopy) == 0 &&
			(l.cfg.GCSections || attrs&unresolved != 0) && l.states[id].flags&forced == 0
		if attrs&discarded != 0 || !l.writesRelocs() && (unused || retained != nil && !retained[name]) {
			continue
		}
		entry := symtabEntry{index, int32(len(name))}
		part.nameSize += uint64(len(name) + 1)
		if l.details[id].local && !l.relocatable() {
			locals, part.localNameSize = append(locals, entry), part.localNameSize+uint64(len(name)+1)
		} else {
			globals = append(globals, entry)
		}
	}
	w.chosen = [2][]symtabEntry{locals, globals}
	part.locals, part.globals = w.entries.Copy(locals), w.entries.Copy(globals)
}

// keepsSpelling reports whether -r passes a global symbol's name on with its version.
func (l *linker) keepsSpelling(f *file, index uint32) bool {
	return len(f.versioned) > 0 && l.relocatable() && strings.Contains(f.symbolName(index), "@")
}

// referredLocals marks the local symbols that written relocations refer to, if -x or -X would drop them.
// A section symbol and an offset cannot always stand in: not for a GOT slot, nor for an ARM function's state.
func (l *linker) referredLocals(f *file) []bool {
	if !l.writesRelocs() || l.cfg.Discard != config.DiscardAll && l.cfg.Discard != config.DiscardTemporary {
		return nil
	}
	referred := make([]bool, f.firstGlobal)
	for id := f.firstSec; id < f.endSec; id++ {
		for _, r := range l.inputs[id].rels {
			if index := elf.R_SYM64(r.Info); index < f.firstGlobal {
				referred[index] = true
			}
		}
	}
	return referred
}

// isBareMark reports whether a name is that of a mapping symbol, with no suffix.
func isBareMark(name string) bool { return len(name) == 2 && name[0] == '$' && name[1]-'a' <= 'z'-'a' }

// localName is mem.CString, without a search for the end of the commonest names.
func (f *file) localName(offset uint32) string {
	if end := int(offset) + 2; end < len(f.strtab) && f.strtab[end] == 0 && isBareMark(mem.String(f.strtab[offset:end])) {
		return mem.String(f.strtab[offset:end])
	}
	return mem.CString(f.strtab, offset)
}

func (l *linker) keepsLocal(f *file, i uint32, referred bool) (string, bool) {
	sym := &f.syms[i]
	sec := &l.secs[f.sectionOf(i)]
	if elf.ST_TYPE(sym.Info) == elf.STT_SECTION {
		return "", false
	}
	if sec.Out == 0 && sym.Shndx != uint16(elf.SHN_ABS) {
		// A group's signature may be a symbol of the group section itself.
		shndx := f.shndx(i)
		if !l.keepsGroups() || int(shndx) >= len(f.elf.Sections) || elf.SectionType(f.elf.Sections[shndx].Type) != elf.SHT_GROUP {
			return "", false
		}
		return f.symbolName(i), true
	}
	name := f.localName(sym.Name)
	temporary, inMerged := strings.HasPrefix(name, ".L"), sec.Flags&elf.SHF_MERGE != 0
	if referred || l.relocatable() && inMerged { // a reference through the section's symbol could name another piece
		return name, true
	}
	switch l.cfg.Discard {
	case config.DiscardAll:
		return name, l.writesRelocs() && strings.HasPrefix(name, "$") // a mapping symbol
	case config.DiscardTemporary:
		return name, !temporary
	case config.DiscardMerged:
		return name, !temporary || !inMerged
	}
	return name, true
}

func (l *linker) numberSymbols(f *file) {
	part := &f.symtab
	part.localIndexes = make([]uint32, f.firstGlobal)
	number := func(entries []symtabEntry, first uint32) {
		for i, e := range entries {
			if e.index < f.firstGlobal {
				part.localIndexes[e.index] = first + uint32(i)
			} else {
				l.details[f.ids[e.index-f.firstGlobal]].symtab = first + uint32(i)
			}
		}
	}
	number(part.locals, part.firstLocal)
	number(part.globals, part.firstGlobal)
}

// placeSymbol sets a symbol's section index and value, and returns the index in full.
func (l *linker) placeSymbol(sym *elf.Sym64, out uint32, addr uint64) uint32 {
	shndx := l.shndx[out]
	sym.Value, sym.Shndx = addr, uint16(shndx)
	switch {
	case shndx == 0:
		sym.Shndx = uint16(elf.SHN_ABS)
	case shndx >= uint32(elf.SHN_LORESERVE):
		sym.Shndx = uint16(elf.SHN_XINDEX)
		return shndx
	}
	if elf.ST_TYPE(sym.Info) == elf.STT_TLS {
		sym.Value -= l.tls.Vaddr
	}
	return 0
}

// globalSymbol returns a global symbol as the output's tables show it, without its name, and its extended section index.
func (l *linker) globalSymbol(id symID) (sym elf.Sym64, extended uint32) {
	s, state := &l.syms[id], l.states[id]
	sym = *l.elfSymbol(l.defs[id])
	bind, kind, visibility := elf.ST_BIND(sym.Info), elf.ST_TYPE(sym.Info), elf.STV_DEFAULT
	if state.flags&hidden != 0 {
		visibility = elf.STV_HIDDEN
	} else if state.flags&protected != 0 {
		visibility = elf.STV_PROTECTED
	}
	switch {
	case state.rank <= sharedDef && s.attrs&isCopy == 0:
		bind = elf.STB_WEAK
		if state.flags&wanted != 0 {
			bind = elf.STB_GLOBAL
		}
	case l.details[id].local && !l.relocatable():
		bind = elf.STB_LOCAL
	case bind == elffile.BindUnique && l.cfg.NoGNUUnique:
		bind = elf.STB_WEAK
	}
	if kind == elf.STT_GNU_IFUNC && (state.rank <= sharedDef || s.attrs&needsAddress != 0) {
		kind = elf.STT_FUNC
	}
	sym.Info, sym.Other = elf.ST_INFO(bind, kind), sym.Other&^3|uint8(visibility)
	switch {
	case state.rank <= sharedDef && s.attrs&isCopy == 0:
		sym.Shndx, sym.Value, sym.Size = uint16(elf.SHN_UNDEF), s.addr, 0
	case s.sec != 0:
		extended = l.placeSymbol(&sym, l.secs[s.sec].Out, s.addr)
	case state.rank == commonDef:
		sym.Value = l.commons[id].align
	case l.defs[id].file == 0:
		extended = l.placeSymbol(&sym, l.defined[id]().Out, s.addr)
	}
	return sym, extended
}

// writeSymbols writes entries of a file, whose names start at nameOffset. l.xindex gets their extended section indexes.
func (l *linker) writeSymbols(out []byte, f *file, entries []symtabEntry, first uint32, nameOffset uint64) {
	size := l.enc.SymbolSize()
	for i, e := range entries {
		if i%symbolsAhead == 0 && e.nameLen >= 0 { // among mapping symbols, all lies in order
			l.prefetchEntries(f, entries[i:min(i+symbolsAhead, len(entries))])
		}
		var sym elf.Sym64
		var extended uint32
		if e.index >= f.firstGlobal {
			sym, extended = l.globalSymbol(f.ids[e.index-f.firstGlobal])
		} else if sym = f.syms[e.index]; sym.Shndx != uint16(elf.SHN_ABS) {
			id := f.sectionOf(e.index)
			sec := &l.secs[id]
			addr := sec.Addr + sym.Value
			if sec.Flags&elf.SHF_EXECINSTR == 0 && l.inputs[id].kind == frames {
				addr = min(addr, sec.Addr+sec.Size)
			} else if sec.Flags&elf.SHF_MERGE != 0 {
				addr = l.addressIn(id, sym.Value)
			}
			extended = l.placeSymbol(&sym, sec.Out, addr)
		}
		if e.nameLen < 0 {
			sym.Name = uint32(f.symtab.firstName) + uint32(^e.nameLen)
		} else {
			sym.Name, nameOffset = uint32(nameOffset), nameOffset+uint64(e.nameLen)+1
		}
		l.enc.PutSymbol(out[i*size:], &sym)
		if extended != 0 {
			binary.LittleEndian.PutUint32(l.xindex[4*(int(first)+i):], extended)
		}
	}
}

func (l *linker) writeSymbolNames(out []byte, f *file) {
	for _, entries := range [][]symtabEntry{f.symtab.locals, f.symtab.globals} {
		for _, e := range entries {
			switch {
			case e.nameLen < 0:
				continue
			case e.nameLen == 0:
			case f == l.own || e.index >= f.firstGlobal && (f.shared != nil || len(l.wraps) > 0 && !l.keepsSpelling(f, e.index)):
				copy(out[:e.nameLen], l.names.Text[f.ids[e.index-f.firstGlobal]])
			default:
				copyShort(out, f.strtab[f.syms[e.index].Name:], int(e.nameLen))
			}
			out[e.nameLen], out = 0, out[e.nameLen+1:]
		}
	}
}

// copyShort copies n bytes, and may copy more. Most local names are too short to repay a call.
func copyShort(to, from []byte, n int) {
	const short = 16
	if n <= short && len(to) >= short && len(from) >= short {
		*(*[short]byte)(to) = [short]byte(from)
	} else {
		copy(to[:n], from)
	}
}

// symtabChunks returns the chunks that write .symtab and .strtab at the given offsets.
func (l *linker) symtabChunks(symtab, strtab uint64) []chunk {
	size := uint64(l.enc.SymbolSize())
	chunks := make([]chunk, 0, 3*len(l.files)+1)
	if l.writesRelocs() {
		chunks = append(chunks, chunk{symtab + size, uint64(len(l.layout.Outputs)) * size, func(_ *worker, b []byte) {
			for i, out := range l.layout.Outputs {
				sym := elf.Sym64{Info: elf.ST_INFO(elf.STB_LOCAL, elf.STT_SECTION)}
				if extended := l.placeSymbol(&sym, out.ID, out.Addr); extended != 0 {
					binary.LittleEndian.PutUint32(l.xindex[4*(1+i):], extended)
				}
				l.enc.PutSymbol(b[uint64(i)*size:], &sym)
			}
		}})
	}
	for _, f := range l.files {
		p := &f.symtab
		chunks = append(chunks, chunk{symtab + uint64(p.firstLocal)*size, uint64(len(p.locals)) * size, func(_ *worker, out []byte) {
			l.writeSymbols(out, f, p.locals, p.firstLocal, p.firstName)
		}})
	}
	for _, f := range l.files {
		p := &f.symtab
		chunks = append(chunks, chunk{symtab + uint64(p.firstGlobal)*size, uint64(len(p.globals)) * size, func(_ *worker, out []byte) {
			l.writeSymbols(out, f, p.globals, p.firstGlobal, p.firstName+p.localNameSize)
		}})
	}
	for _, f := range l.files {
		chunks = append(chunks, chunk{strtab + f.symtab.firstName, f.symtab.nameSize, func(_ *worker, out []byte) { l.writeSymbolNames(out, f) }})
	}
	return chunks
}
