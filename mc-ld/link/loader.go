package link

import (
	"debug/elf"
	"slices"

	"mc/lib/mem"
	"mc/mc-ld/arch"
	"mc/mc-ld/order"
)

// This file writes the relocations that the loader applies. .rela.dyn has the relative ones first, which the loader
// takes in a tight loop; then those with symbols, grouped so that it looks each up once; and last those that call
// ifunc resolvers, which may rely on the rest. A resolver may even call getauxval through the PLT, whose slots the
// loader prepares after all of .rela.dyn. So where there is a PLT, those last ones move to the end of .rela.plt.

// loaderTables holds the counts that size them.
type loaderTables struct {
	relativeCount int      // in .rela.dyn
	movedCount    int      // from .rela.dyn to .rela.plt
	packed        []uint64 // .relr.dyn
}

// placeOf returns the address that a relocation patches.
func (l *linker) placeOf(id secID, r *elf.Rela64) uint64 {
	if l.inputs[id].kind == frames {
		offset, _ := l.frameOffset(id, r.Off)
		return l.addr(id) + offset
	}
	return l.addr(id) + r.Off
}

// packs reports whether a relative relocation goes into .relr.dyn, which holds only aligned places.
func (l *linker) packs(id secID, r *elf.Rela64) bool {
	return l.cfg.PackRelative && 1<<l.secs[id].Align >= l.word() && r.Off%l.word() == 0 && l.inputs[id].kind == copied
}

// dropDeadSites forgets the relocations of code that was folded away after it had been scanned.
func (l *linker) dropDeadSites() {
	isLive := func(id secID, index uint32) bool {
		if in := &l.inputs[id]; in.kind == frames {
			_, live := l.frameOffset(id, in.rels[index].Off)
			return live
		}
		return l.secs[id].Live
	}
	runs := l.relatives[:0]
	for _, run := range l.relatives {
		if run.indexes = slices.DeleteFunc(run.indexes, func(i uint32) bool { return !isLive(run.sec, i) }); len(run.indexes) > 0 {
			runs = append(runs, run)
		}
	}
	l.relatives = runs
	l.symbolic = slices.DeleteFunc(l.symbolic, func(s loaderSite) bool { return !isLive(s.sec, s.index) })
}

func (l *linker) sizeLoaderRelocs() {
	others, packed := len(l.symbolic)+len(l.copies)+len(l.iplt), 0
	l.countUnpacked()
	for _, run := range l.relatives {
		l.relativeCount, packed = l.relativeCount+int(run.unpacked), packed+len(run.indexes)-int(run.unpacked)
	}
	l.eachGOTWord(func(_ uint32, _ uint64, typ uint32, _ symID) {
		switch {
		case typ == 0:
		case typ != l.arch.Dynamic.Relative:
			others++
		case l.cfg.PackRelative:
			packed++
		default:
			l.relativeCount++
		}
	})
	if l.usesIfunc && len(l.plt) > 0 && l.resolvesAfterPLT() {
		for _, r := range l.otherRelocs(func(elf.Rela64) {}) {
			if elf.R_TYPE64(r.Info) == l.arch.Dynamic.IRelative {
				l.movedCount++
			}
		}
	}
	table, size := l.made.relDyn, uint64(l.enc.RelocSize(l.arch.Rela))
	if !l.dynamic {
		table = l.made.relIPLT // the C library's start-up code applies these
	}
	l.fillInParts(table, uint64(l.relativeCount+others-l.movedCount)*size, func(offset uint64) []chunk {
		return l.loaderRelocChunks(offset, offset+l.secs[table].Size)
	})
	l.fill(l.made.relPLT, uint64(len(l.plt)+l.movedCount)*size, l.writePLTRelocs)
	l.fill(l.made.relr, uint64(min(packed, 1))*l.word(), l.writePacked)
	for _, id := range []secID{table, l.made.relPLT, l.made.relr, l.made.got, l.made.gotPLT, l.made.plt, l.made.iplt, l.made.igotPLT} {
		if sec := &l.secs[id]; sec.Size > 0 && !sec.Live && (id != l.made.gotPLT || len(l.plt) > 0 || l.usesGOT) {
			l.log.errorf("the script discards %s, which the program needs", l.sectionName(id))
		}
	}
}

const runsPerSpan = 2048

func (l *linker) countUnpacked() {
	l.eachSpan(len(l.relatives), runsPerSpan, func(_ *worker, from, to int) {
		for n := from; n < to; n++ {
			run := &l.relatives[n]
			if run.unpacked = uint32(len(run.indexes)); !l.cfg.PackRelative {
				continue
			}
			l.prefetchRuns(l.relatives[n:to])
			for _, i := range run.indexes {
				if l.packs(run.sec, &l.inputs[run.sec].rels[i]) {
					run.unpacked--
				}
			}
		}
	})
}

// loaderRelocChunks returns the chunks of .rela.dyn, which lies from offset to end.
func (l *linker) loaderRelocChunks(offset, end uint64) (chunks []chunk) {
	entry := l.enc.RelocSize(l.arch.Rela)
	l.sortRelatives()
	first, size := 0, uint64(0)
	for n, run := range l.relatives {
		if size += uint64(run.unpacked) * uint64(entry); size >= chunkSize || n == len(l.relatives)-1 {
			runs := l.relatives[first : n+1]
			chunks = append(chunks, chunk{offset, size, func(_ *worker, out []byte) { l.writeRelatives(runs, out) }})
			first, offset, size = n+1, offset+size, 0
		}
	}
	return append(chunks, chunk{offset, end - offset, func(_ *worker, out []byte) {
		put := func(r elf.Rela64) {
			l.enc.PutReloc(out, &r, l.arch.Rela)
			out = out[entry:]
		}
		others := l.otherRelocs(put)
		for _, r := range others[:len(others)-l.movedCount] {
			put(r)
		}
	}})
}

func (l *linker) sortRelatives() {
	if l.layout.Scripted { // overlays share addresses, and the order must not depend on which worker came first
		order.ByKey(l.relatives, func(run relativeRun) uint64 { return uint64(run.sec) })
	}
	order.ByKey(l.relatives, func(run relativeRun) uint64 { return l.addr(run.sec) })
}

// prefetchRuns asks for what the runs a little after the first will need.
func (l *linker) prefetchRuns(runs []relativeRun) {
	if 2*lookAhead < len(runs) {
		mem.Prefetch(l.inputs[runs[2*lookAhead].sec:][:1])
		l.prefetchRelocs(runs[lookAhead].sec)
	}
}

func (l *linker) writeRelatives(runs []relativeRun, out []byte) {
	size := l.enc.RelocSize(l.arch.Rela)
	for n, run := range runs {
		l.prefetchRuns(runs[n:])
		in := &l.inputs[run.sec]
		f := l.files[in.file]
		for _, i := range run.indexes {
			r := &in.rels[i]
			if l.packs(run.sec, r) {
				continue
			}
			addr := uint64(f.targets[elf.R_SYM64(r.Info)])
			if !relocTarget(addr).isPlain() {
				addr = l.locate(f, elf.R_SYM64(r.Info), r.Addend).addr
			}
			l.enc.PutReloc(out, &elf.Rela64{Off: l.placeOf(run.sec, r), Info: uint64(l.arch.Dynamic.Relative), Addend: int64(addr) + r.Addend}, l.arch.Rela)
			out = out[size:]
		}
	}
}

// otherRelocs returns the relocations that follow the inputs' relative ones, in order. Those of the GOT that are
// relative go to put instead. Before layout, they are right but for addresses.
func (l *linker) otherRelocs(put func(elf.Rela64)) []elf.Rela64 {
	dyn := &l.arch.Dynamic
	others := make([]elf.Rela64, 0, int(l.gotWords)+len(l.symbolic)+len(l.copies)+len(l.iplt))
	add := func(place uint64, typ uint32, id symID, addend uint64) {
		others = append(others, elf.Rela64{Off: place, Info: elf.R_INFO(l.details[id].dynsym, typ), Addend: int64(addend)})
	}
	l.eachGOTWord(func(slot uint32, value uint64, typ uint32, id symID) {
		if typ != 0 && typ != dyn.Relative {
			add(l.gotAddress(slot), typ, id, value)
		} else if typ != 0 && !l.cfg.PackRelative {
			put(elf.Rela64{Off: l.gotAddress(slot), Info: uint64(typ), Addend: int64(value)})
		}
	})
	for _, site := range l.symbolic {
		in := &l.inputs[site.sec]
		r := &in.rels[site.index]
		switch to := l.locate(l.files[in.file], elf.R_SYM64(r.Info), r.Addend); {
		case l.loaderMeasures(l.relocKind(r)):
			add(l.placeOf(site.sec, r), dyn.Distance, to.id, uint64(r.Addend))
		case l.relocKind(r).Of == arch.TPOffset:
			if to.attrs&preemptible == 0 {
				to.id = 0
			}
			add(l.placeOf(site.sec, r), dyn.TPOff, to.id, 0) // REL keeps the offset in place
		case to.attrs&preemptible != 0:
			add(l.placeOf(site.sec, r), dyn.Absolute, to.id, uint64(r.Addend))
		case l.slotsOf(to).needs&needsAddress != 0:
			add(l.placeOf(site.sec, r), dyn.Relative, 0, to.addr+uint64(r.Addend))
		default:
			add(l.placeOf(site.sec, r), dyn.IRelative, 0, to.addr)
		}
	}
	for _, id := range l.copies {
		add(l.syms[id].addr, dyn.Copy, id, 0)
	}
	for _, s := range l.iplt {
		to := l.refer(l.files[s.of.file], s.of.index)
		add(l.pltSlot(s), dyn.IRelative, 0, l.resolverOf(to))
	}
	order.ByKey(others, func(r elf.Rela64) uint64 { return r.Off })
	order.ByKey(others, func(r elf.Rela64) uint64 {
		if elf.R_TYPE64(r.Info) == dyn.IRelative {
			return uint64(len(l.dynsyms) + 1)
		}
		return uint64(elf.R_SYM64(r.Info))
	})
	return others
}

func (l *linker) writePLTRelocs(out []byte) {
	size := l.enc.RelocSize(l.arch.Rela)
	for i, s := range l.plt {
		to := l.refer(l.files[s.of.file], s.of.index)
		r := elf.Rela64{Off: l.pltSlot(s), Info: elf.R_INFO(l.details[to.id].dynsym, l.arch.Dynamic.JumpSlot)}
		l.enc.PutReloc(out[i*size:], &r, l.arch.Rela)
	}
	if l.movedCount > 0 {
		others := l.otherRelocs(func(elf.Rela64) {})
		for i, r := range others[len(others)-l.movedCount:] {
			l.enc.PutReloc(out[(len(l.plt)+i)*size:], &r, l.arch.Rela)
		}
	}
}

// growPacked encodes .relr.dyn for the present addresses, and reports whether it needs more room.
// An even word is a place; an odd one is a bitmap of the words that follow.
func (l *linker) growPacked() bool {
	if !l.has(l.made.relr) {
		return false
	}
	l.sortRelatives()
	parts := make([][]uint64, len(l.relatives)/runsPerSpan+2)
	l.eachSpan(len(l.relatives), runsPerSpan, func(_ *worker, from, to int) {
		count := 0
		for _, run := range l.relatives[from:to] {
			count += len(run.indexes) - int(run.unpacked)
		}
		part := make([]uint64, 0, count)
		for n, run := range l.relatives[from:to] {
			l.prefetchRuns(l.relatives[from+n : to])
			for _, i := range run.indexes {
				if r := &l.inputs[run.sec].rels[i]; l.packs(run.sec, r) {
					part = append(part, l.addr(run.sec)+r.Off)
				}
			}
		}
		parts[from/runsPerSpan] = part
	})
	inGOT := &parts[len(parts)-1]
	l.eachGOTWord(func(slot uint32, _ uint64, typ uint32, _ symID) {
		if typ == l.arch.Dynamic.Relative {
			*inGOT = append(*inGOT, l.gotAddress(slot))
		}
	})
	places := slices.Concat(parts...)
	order.ByKey(places, func(place uint64) uint64 { return place })
	word := l.word()
	span := (8*word - 1) * word
	for l.packed = l.packed[:0]; len(places) > 0; {
		base := places[0] + word
		l.packed, places = append(l.packed, places[0]), places[1:]
		for ; len(places) > 0 && places[0]-base < span; base += span {
			bitmap := uint64(1)
			for ; len(places) > 0 && places[0]-base < span; places = places[1:] {
				bitmap |= 2 << ((places[0] - base) / word)
			}
			l.packed = append(l.packed, bitmap)
		}
	}
	sec, size := &l.secs[l.made.relr], uint64(len(l.packed))*word
	grew := size > sec.Size
	sec.Size = max(sec.Size, size) // shrinking could make the layout oscillate
	return grew
}

func (l *linker) writePacked(out []byte) {
	for i := range len(out) / l.enc.WordSize() {
		word := uint64(1) // an empty bitmap
		if i < len(l.packed) {
			word = l.packed[i]
		}
		l.enc.PutWord(out[i*l.enc.WordSize():], word)
	}
}
