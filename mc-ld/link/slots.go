package link

import (
	"debug/elf"
	"maps"
	"math/bits"
	"slices"

	"mc/lib/mem"
	"mc/mc-ld/arch"
	"mc/mc-ld/config"
)

// slots says where a symbol's entries in the GOT and the PLT are.
type slots struct {
	of                symbolRef // as some file in the link refers to it
	needs             attr
	got, tp, gd, desc uint32 // in words from the start of .got
	plt               uint32 // the entry's index in .plt, or in .iplt
	inIPLT            bool
}

// slotTables holds the GOT and the PLT.
type slotTables struct {
	slots     []*slots // slots[0] is for symbols that have none
	gotWords  uint32
	ldSlots   uint32
	plt, iplt []*slots
	copies    []symID
}

const reservedGOTPLT = 3 // words at the start of .got.plt

func (f *file) needLocal(index uint32, needs attr) {
	f.slotsMu.Lock()
	defer f.slotsMu.Unlock()
	if f.localSlots == nil {
		f.localSlots = map[uint32]*slots{}
	}
	if f.localSlots[index] == nil {
		f.localSlots[index] = &slots{of: symbolRef{f.id, index}}
	}
	f.localSlots[index].needs |= needs
}

func (l *linker) slotsOf(to *referent) *slots {
	if to.id == 0 {
		if s := to.file.localSlots[to.index]; s != nil {
			return s
		}
	}
	return l.slots[l.details[to.id].slots]
}

// sizeTables sizes every section that the linker makes, but for those that depend on addresses.
func (l *linker) sizeTables() {
	l.slots = []*slots{{}}
	if !l.relocatable() {
		l.assignSlots()
		l.sizeDynamicSymbols()
		l.sizeLoaderRelocs()
		l.sizeDynamicSection()
		l.sizeFrameHeader()
	}
	l.sizeArchSections()
}

func (l *linker) assignSlots() {
	if !l.arch.GOTBaseInPLT && l.dynamic {
		l.gotWords = 1 // holds the address of _DYNAMIC
	}
	reserved := l.gotWords
	if l.usesLD {
		l.ldSlots, l.gotWords = l.gotWords, l.gotWords+2
	}
	all := mem.Large[slots](len(l.needy))
	l.slots = append(mem.Large[*slots](1 + len(all))[:0], l.slots...)
	for i, id := range l.inLinkOrder(l.needy) {
		if i%symbolsAhead == 0 {
			l.prefetchGlobals(l.needy[i:min(i+symbolsAhead, len(all))])
		}
		all[i] = slots{of: l.defs[id], needs: l.syms[id].attrs & anyNeeds}
		l.details[id].slots = uint32(len(l.slots))
		l.addSlots(&all[i])
	}
	for _, f := range l.files {
		if f.localSlots != nil {
			for _, index := range slices.Sorted(maps.Keys(f.localSlots)) {
				l.addSlots(f.localSlots[index])
			}
		}
	}
	word, plt, m := l.word(), &l.arch.PLT, &l.made
	wantsBase := l.usesGOT || l.gotSymbol
	if l.gotWords > reserved || wantsBase && !l.arch.GOTBaseInPLT {
		l.fill(m.got, max(uint64(l.gotWords), 1)*word, l.writeGOT)
	}
	if len(l.plt) > 0 || (wantsBase || len(l.iplt) > 0 && l.cfg.PIC()) && l.arch.GOTBaseInPLT {
		l.fill(m.gotPLT, uint64(reservedGOTPLT+len(l.plt))*word, l.writeGOTPLT)
	}
	if len(l.plt) > 0 {
		l.fill(m.plt, uint64(plt.HeaderSize+len(l.plt)*plt.EntrySize), l.writePLT)
	}
	l.fill(m.iplt, uint64(len(l.iplt)*plt.EntrySize), l.writeIPLT)
	l.fill(m.igotPLT, uint64(len(l.iplt))*word, l.writeIGOT)
}

func (l *linker) addSlots(s *slots) {
	l.slots = append(l.slots, s)
	take := func(need attr, words uint32) uint32 {
		if s.needs&need == 0 {
			return 0
		}
		l.gotWords += words
		return l.gotWords - words
	}
	s.got, s.tp, s.gd, s.desc = take(needsGOT, 1), take(needsTPSlot, 1), take(needsGDSlots, 2), take(needsDesc, 2)
	if s.needs&(needsCopy|needsPLT) == 0 {
		return
	}
	to := l.refer(l.files[s.of.file], s.of.index)
	if s.needs&needsCopy != 0 && to.attrs&isCopy == 0 {
		l.copyVariable(to.id)
	}
	if s.needs&needsPLT == 0 {
		return
	}
	table, sec := &l.plt, l.made.plt
	if s.inIPLT = to.attrs&preemptible == 0; s.inIPLT {
		table, sec = &l.iplt, l.made.iplt
	}
	s.plt, *table = uint32(len(*table)), append(*table, s)
	if s.needs&needsAddress != 0 && to.id != 0 {
		l.syms[to.id].sec, l.details[to.id].value = sec, l.pltOffset(s)
	}
}

// copyVariable moves a shared object's variable into the executable, with all its aliases.
func (l *linker) copyVariable(id symID) {
	f, sym := l.files[l.defs[id].file], l.elfSymbol(l.defs[id])
	align := uint64(1) << min(bits.TrailingZeros64(sym.Value), 32)
	if int(sym.Shndx) < len(f.elf.Sections) {
		align = min(align, max(f.elf.Sections[sym.Shndx].Addralign, 1))
	}
	sec := l.made.copies
	segments, _ := f.elf.Segments() // without them the copy is merely writable
	for _, p := range segments {
		readOnly := elf.ProgType(p.Type) == elf.PT_GNU_RELRO || elf.ProgType(p.Type) == elf.PT_LOAD && elf.ProgFlag(p.Flags)&elf.PF_W == 0
		if readOnly && sym.Value-p.Vaddr < p.Memsz && !l.cfg.NoRelro {
			sec = l.made.relroCopies
		}
	}
	var aliases []symID
	for _, index := range f.globalsAt(sym.Value) {
		alias, s := f.ids[index-f.firstGlobal], &f.syms[index]
		if s.Shndx != sym.Shndx || l.defs[alias] != (symbolRef{f.id, index}) || elf.ST_TYPE(s.Info) == elf.STT_TLS || isLabel(s) {
			continue
		}
		aliases = append(aliases, alias)
		if s.Size > sym.Size { // the library will look for all of the largest here
			id, sym = alias, s
		}
	}
	offset := l.reserve(sec, min(sym.Size, maxSectionSize), align)
	l.secs[sec].Live = true
	l.copies = append(l.copies, id)
	for _, alias := range aliases {
		l.states[alias].flags |= mentioned
		l.syms[alias].attrs |= isCopy | imported | preemptible | exported
		l.syms[alias].sec, l.details[alias].value = sec, offset
	}
}

// isLabel reports whether a symbol only marks a place, as __bss_start does, so that there is nothing to copy.
func isLabel(sym *elf.Sym64) bool { return sym.Size == 0 && elf.ST_TYPE(sym.Info) == elf.STT_NOTYPE }

func (l *linker) gotBaseSection() secID {
	if l.arch.GOTBaseInPLT {
		return l.made.gotPLT
	}
	return l.made.got
}

func (l *linker) gotBase() uint64 { return l.addr(l.gotBaseSection()) }

func (l *linker) gotAddress(slot uint32) uint64 { return l.addr(l.made.got) + uint64(slot)*l.word() }

func (l *linker) pltAddress(s *slots) uint64 {
	if s.inIPLT {
		return l.addr(l.made.iplt) + l.pltOffset(s)
	}
	return l.addr(l.made.plt) + l.pltOffset(s)
}

// pltOffset returns where an entry is in its table, as a function's address would say it.
func (l *linker) pltOffset(s *slots) uint64 {
	offset := int(s.plt) * l.arch.PLT.EntrySize
	if !s.inIPLT {
		offset += l.arch.PLT.HeaderSize
	}
	if l.arch.PLT.Thumb {
		offset++
	}
	return uint64(offset)
}

// pltSlot returns the address of the word that a PLT entry jumps through.
func (l *linker) pltSlot(s *slots) uint64 {
	if s.inIPLT {
		return l.addr(l.made.igotPLT) + uint64(s.plt)*l.word()
	}
	return l.addr(l.made.gotPLT) + uint64(reservedGOTPLT+s.plt)*l.word()
}

// resolverOf returns the address of an ifunc's resolver, which is not the symbol's once that is its PLT entry.
func (l *linker) resolverOf(to *referent) uint64 {
	f, index := to.file, to.index
	if to.id != 0 {
		def := l.defs[l.aliasOf(to.id)]
		f, index = l.files[def.file], def.index
	}
	return l.addr(f.sectionOf(index)) + f.syms[index].Value
}

// eachGOTWord visits the words of .got. A word has a value, or a relocation whose addend that is.
// Before layout, the visits are right but for addresses.
func (l *linker) eachGOTWord(visit func(slot uint32, value uint64, typ uint32, id symID)) {
	dyn, shared := &l.arch.Dynamic, l.cfg.Kind == config.Shared
	module := func(slot uint32) {
		if shared {
			visit(slot, 0, dyn.DTPMod, 0)
		} else {
			visit(slot, 1, 0, 0)
		}
	}
	if !l.arch.GOTBaseInPLT && l.dynamic && l.secs[l.made.got].Live {
		visit(0, l.addr(l.made.dynamic), 0, 0)
	}
	if l.usesLD {
		module(l.ldSlots)
	}
	for _, s := range l.slots[1:] {
		to := l.locate(l.files[s.of.file], s.of.index, 0)
		late, offset := to.attrs&preemptible != 0, to.addr-l.tls.Vaddr
		switch {
		case s.needs&needsGOT == 0:
		case late:
			visit(s.got, 0, dyn.GlobDat, to.id)
		case to.attrs&ifunc != 0 && s.needs&needsAddress == 0:
			visit(s.got, l.resolverOf(to), dyn.IRelative, 0)
		case l.cfg.PIC() && to.attrs&(absolute|undefinedWeak) == 0:
			visit(s.got, to.addr, dyn.Relative, 0)
		default:
			visit(s.got, to.addr, 0, 0)
		}
		switch {
		case s.needs&needsTPSlot == 0:
		case late:
			visit(s.tp, 0, dyn.TPOff, to.id)
		case shared:
			visit(s.tp, offset, dyn.TPOff, 0)
		default:
			visit(s.tp, to.addr-l.tp, 0, 0)
		}
		switch {
		case s.needs&needsGDSlots == 0:
		case late:
			visit(s.gd, 0, dyn.DTPMod, to.id)
			visit(s.gd+1, 0, dyn.DTPOff, to.id)
		default:
			module(s.gd)
			visit(s.gd+1, offset, 0, 0)
		}
		switch {
		case s.needs&needsDesc == 0:
		case late:
			visit(s.desc, 0, dyn.TLSDesc, to.id)
		default:
			visit(s.desc, offset, dyn.TLSDesc, 0)
		}
	}
}

func (l *linker) writeGOT(out []byte) {
	l.eachGOTWord(func(slot uint32, value uint64, typ uint32, _ symID) {
		if typ != 0 && typ == l.arch.Dynamic.TLSDesc {
			slot += uint32(l.arch.DescAddendWord)
		}
		l.enc.PutWord(out[uint64(slot)*l.word():], value)
	})
}

// writeEntry writes a PLT entry, and returns what its slot holds until it is bound.
func (l *linker) writeEntry(out []byte, s *slots) uint64 {
	return l.arch.PLT.WriteEntry(out, arch.PLTEntry{
		Addr: l.pltAddress(s), Slot: l.pltSlot(s), Table: l.addr(l.made.plt), GOTBase: l.gotBase(),
		Index: int(s.plt), RelocOffset: int(s.plt) * l.enc.RelocSize(l.arch.Rela),
	})
}

func (l *linker) writePLT(out []byte) {
	l.arch.PLT.WriteHeader(out, l.addr(l.made.plt), l.addr(l.made.gotPLT))
	for i, s := range l.plt {
		l.writeEntry(out[l.arch.PLT.HeaderSize+i*l.arch.PLT.EntrySize:], s)
	}
}

func (l *linker) writeIPLT(out []byte) {
	for i, s := range l.iplt {
		l.writeEntry(out[i*l.arch.PLT.EntrySize:], s)
	}
}

func (l *linker) writeGOTPLT(out []byte) {
	if l.arch.GOTBaseInPLT {
		l.enc.PutWord(out, l.addr(l.made.dynamic))
	}
	scratch := make([]byte, l.arch.PLT.EntrySize)
	for i, s := range l.plt {
		l.enc.PutWord(out[(reservedGOTPLT+i)*l.enc.WordSize():], l.writeEntry(scratch, s))
	}
}

func (l *linker) writeIGOT(out []byte) {
	for i, s := range l.iplt {
		to := l.refer(l.files[s.of.file], s.of.index)
		l.enc.PutWord(out[i*l.enc.WordSize():], l.resolverOf(to))
	}
}
