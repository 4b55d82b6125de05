package link

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"

	"mc/lib/elffile"
	"mc/lib/mem"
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
	if f.shared == nil {
		locals, part.nameSize = l.chooseLocals(w, f, locals)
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

// globalSymbol fills in a global symbol as the output shows it, but for its name, and returns its extended section index.
func (l *linker) globalSymbol(sym *elf.Sym64, id symID) (extended uint32) {
	s, state := &l.syms[id], l.states[id]
	*sym = *l.elfSymbol(l.defs[id])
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
		extended = l.placeSymbol(sym, l.secs[s.sec].Out, s.addr)
	case state.rank == commonDef:
		sym.Value = l.commons[id].align
	case l.defs[id].file == 0:
		extended = l.placeSymbol(sym, l.valueOf(id)().Out, s.addr)
	}
	return extended
}

// writeSymbols writes entries of a file, whose names start at nameOffset. l.xindex gets their extended section indexes.
func (l *linker) writeSymbols(w *worker, out []byte, f *file, entries []symtabEntry, first uint32, nameOffset uint64) {
	table := mem.View[elf.Sym64](out)
	if !l.enc.Is64 {
		w.symbols = slices.Grow(w.symbols[:0], len(entries))[:len(entries)]
		table = w.symbols
	}
	for done := 0; done < len(entries); {
		some := entries[done:min(done+symbolsAhead, len(entries))]
		if some[0].nameLen >= 0 { // among mapping symbols, all lies in order
			l.prefetchEntries(f, some)
		}
		for i := 0; i < len(some); i++ {
			if some[i].index < f.firstGlobal {
				if i += l.putPlainLocals(table[done+i:], f, some[i:]); i == len(some) {
					break
				}
			}
			var extended uint32
			if index := some[i].index; index < f.firstGlobal {
				extended = l.localSymbol(&table[done+i], f, index)
			} else {
				extended = l.globalSymbol(&table[done+i], f.ids[index-f.firstGlobal])
			}
			if extended != 0 {
				binary.LittleEndian.PutUint32(l.xindex[4*(int(first)+done+i):], extended)
			}
		}
		nameOffset = putNames(table[done:], some, f.symtab.firstName, nameOffset)
		done += len(some)
	}
	for i := 0; !l.enc.Is64 && i < len(table); i++ {
		l.enc.PutSymbol(out[i*l.enc.SymbolSize():], &table[i])
	}
}

// putNames gives the symbols their names, from offset next in .strtab, and returns the offset after those.
func putNames(table []elf.Sym64, entries []symtabEntry, firstName, next uint64) uint64 {
	table = table[:len(entries)]
	for i, e := range entries {
		if e.nameLen < 0 {
			table[i].Name = uint32(firstName) + uint32(^e.nameLen)
		} else {
			table[i].Name, next = uint32(next), next+uint64(e.nameLen)+1
		}
	}
	return next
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
		chunks = append(chunks, chunk{symtab + uint64(p.firstLocal)*size, uint64(len(p.locals)) * size, func(w *worker, out []byte) {
			l.writeSymbols(w, out, f, p.locals, p.firstLocal, p.firstName)
		}})
	}
	for _, f := range l.files {
		p := &f.symtab
		chunks = append(chunks, chunk{symtab + uint64(p.firstGlobal)*size, uint64(len(p.globals)) * size, func(w *worker, out []byte) {
			l.writeSymbols(w, out, f, p.globals, p.firstGlobal, p.firstName+p.localNameSize)
		}})
	}
	for _, f := range l.files {
		chunks = append(chunks, chunk{strtab + f.symtab.firstName, f.symtab.nameSize, func(_ *worker, out []byte) { l.writeSymbolNames(out, f) }})
	}
	return chunks
}
