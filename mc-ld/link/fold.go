package link

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"
	"sync/atomic"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/mc-ld/config"
)

// Identical code folding (--icf). Two sections are identical if their bytes are and their relocations lead to
// identical places, which may be each other. So each candidate starts with a hash of its own contents, and then
// round after round mixes in the hashes of the candidates that it refers to. Classes only ever split; when a round
// splits none, equal hashes mean identical sections. Hashes have 128 bits, and contents are compared at the end too.

// candidate is a section that may be folded.
type candidate struct {
	sec   secID
	hash  [2]hash128 // of the last round and of the next
	edges []uint32   // the candidates that it refers to
	// After a round, leader is the first candidate of its class, and followed says whether a leader has company.
	leader   uint32
	followed atomic.Bool
}

type folder struct {
	*linker
	candidates []candidate
	number     []uint32 // by secID: its index in candidates, plus 1
	seeds      [2]maphash.Seed
	table      []atomic.Uint32 // of leaders, plus 1
}

type hash128 [2]uint64

func (f *folder) hash(b []byte) hash128 {
	return hash128{maphash.Bytes(f.seeds[0], b), maphash.Bytes(f.seeds[1], b)}
}

func (l *linker) foldIdentical() {
	if l.cfg.ICF == config.ICFNone || l.relocatable() {
		return
	}
	f := &folder{linker: l, number: mem.Large[uint32](len(l.secs)), seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}}
	f.chooseCandidates()
	each := func(body func(w *worker, c *candidate)) {
		l.eachSpan(len(f.candidates), 512, func(w *worker, from, to int) {
			for i := from; i < to; i++ {
				if i+lookAhead < to {
					l.prefetchSection(f.candidates[i+lookAhead].sec)
				}
				body(w, &f.candidates[i])
			}
		})
	}
	each(f.hashContents)
	// A candidate alone in its class stays alone, so each round works on fewer.
	active := make([]uint32, len(f.candidates))
	for i := range active {
		active[i] = uint32(i)
	}
	for round, classes, last := 1, 0, -1; ; round, last = round+1, classes {
		before := len(active)
		if active, classes = f.dropSingles(active); classes == last && len(active) == before {
			break
		}
		if round%roundsPerShortcut == 0 {
			f.hashChains(active)
		}
		l.eachSpan(len(active), 2048, func(w *worker, from, to int) {
			for _, i := range active[from:to] {
				f.candidates[i].hash[1] = f.mix(w, &f.candidates[i])
			}
		})
		for _, i := range active {
			f.candidates[i].hash[0] = f.candidates[i].hash[1]
		}
	}
	f.fold(active)
}

// mix returns the hash of a candidate's hash and those of the candidates that it refers to.
func (f *folder) mix(w *worker, c *candidate) hash128 {
	w.buffer = appendHash(w.buffer[:0], c.hash[0])
	for _, edge := range c.edges {
		w.buffer = appendHash(w.buffer, f.candidates[edge].hash[0])
	}
	return f.hash(w.buffer)
}

const roundsPerShortcut = 16

// hashChains mixes callees before their callers wherever no cycle lies below. That tells a whole chain of
// look-alike functions apart at once, where a round advances by one.
func (f *folder) hashChains(active []uint32) {
	const settled, unseen, cyclic = 0, 1, 2
	states := make([]uint8, len(f.candidates))
	for _, i := range active {
		states[i] = unseen
	}
	var settles func(i uint32) bool
	settles = func(i uint32) bool {
		if c := &f.candidates[i]; states[i] == unseen {
			states[i] = cyclic
			if !slices.ContainsFunc(c.edges, func(edge uint32) bool { return !settles(edge) }) {
				c.hash[0], states[i] = f.mix(&f.workers[0], c), settled
			}
		}
		return states[i] == settled
	}
	for _, i := range active {
		settles(i)
	}
}

func appendHash(b []byte, h hash128) []byte { return appendNumbers(b, h[0], h[1]) }

func appendNumbers(b []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		b = binary.LittleEndian.AppendUint64(b, n)
	}
	return b
}

// significant returns the sections whose addresses must stay distinct.
func (f *folder) significant() marks {
	keep := make(marks, len(f.secs)/32+1)
	for _, name := range f.cfg.KeepUnique {
		keep.add(f.syms[f.names.Find(name)].sec)
	}
	for _, id := range f.collectSymbols(func(id symID) bool { return f.syms[id].attrs&exported != 0 }) {
		if sec := f.syms[id].sec; f.cfg.ICF == config.ICFSafe || f.secs[sec].Flags&elf.SHF_EXECINSTR == 0 {
			keep.add(sec)
		}
	}
	f.eachObject(func(_ *worker, file *file) {
		add := func(index uint32) {
			if sec := f.sectionBehind(file, index); f.cfg.ICF == config.ICFSafe || f.secs[sec].Flags&elf.SHF_EXECINSTR == 0 {
				keep.add(sec)
			}
		}
		if file.addrsig != 0 && file.elf.Sections[file.addrsig].Link != 0 {
			table, _ := file.elf.Contents(file.addrsig) // checked when it was read
			for index, n := binary.Uvarint(table); n > 0; index, n = binary.Uvarint(table) {
				add(uint32(index))
				table = table[n:]
			}
			return
		}
		if f.cfg.ICF == config.ICFAll { // all data matters then, but for the tables that only unwinding reads
			for index := range uint32(len(file.syms)) {
				if sec := f.sectionBehind(file, index); f.secs[sec].Flags&elf.SHF_EXECINSTR == 0 && !keep.has(sec) &&
					(index >= file.firstGlobal || !f.inputs[sec].unwindOnly) {
					keep.add(sec)
				}
			}
			return
		}
		// Without the compiler's word, any reference but a call may take an address.
		for id := file.firstSec; id < file.endSec; id++ {
			in, sec := &f.inputs[id], &f.secs[id]
			for i := 0; i < len(in.rels) && sec.Live && sec.Flags&elf.SHF_ALLOC != 0 && in.kind == copied && sec.Flags&elf.SHF_LINK_ORDER == 0; i++ {
				if kind := f.relocKind(&in.rels[i]); kind == nil || !isCall(kind) {
					add(elf.R_SYM64(in.rels[i].Info))
				}
			}
		}
	})
	return keep
}

func (f *folder) chooseCandidates() {
	keep := f.significant()
	f.eachObject(func(_ *worker, file *file) {
		for id := file.firstSec; id < file.endSec && file != f.own; id++ {
			sec, in := &f.secs[id], &f.inputs[id]
			if sec.Live && in.foldable && in.kind == copied && sec.Type == elf.SHT_PROGBITS && sec.Size > 0 && !keep.has(id) &&
				sec.Flags&(elf.SHF_ALLOC|elf.SHF_WRITE|elf.SHF_LINK_ORDER|elffile.FlagRetain) == elf.SHF_ALLOC && !f.layout.Keeps(sec.Rule) {
				f.number[id] = 1
			}
		}
	})
	count := 0
	for _, n := range f.number {
		count += int(n)
	}
	f.candidates = mem.Large[candidate](count)[:0]
	for id, n := range f.number {
		if n != 0 {
			f.candidates = append(f.candidates, candidate{sec: secID(id)})
			f.number[id] = uint32(len(f.candidates))
		}
	}
}

// hashContents hashes all that a candidate has apart from the identity of the candidates that it refers to.
func (f *folder) hashContents(w *worker, c *candidate) {
	sec, in := &f.secs[c.sec], &f.inputs[c.sec]
	file := f.files[in.file]
	if w.prefetched != file.id { // candidates come by file
		f.prefetchGlobalsOf(w, file)
		prefetchTable(file.syms[:file.firstGlobal])
	}
	w.indexes = w.indexes[:0]
	b := appendNumbers(w.buffer[:0], maphash.Bytes(f.seeds[0], in.data), uint64(sec.Flags), uint64(sec.Rule), uint64(len(in.rels)))
	b = f.appendRelocs(w, b, file, in.rels, 0)
	for n := in.fde; n != 0; n = file.frames[n-1].next {
		fde := &file.frames[n-1]
		cie, frames := &file.frames[fde.cie], &f.inputs[fde.sec]
		steps := bytes.TrimRight(frames.data[fde.offset:][8:fde.size], "\x00") // a file's last record has more padding
		b = append(append(b, frames.data[cie.offset:][:cie.size]...), steps...)
		b = f.appendRelocs(w, b, file, frames.rels[cie.firstRel:cie.endRel], uint64(cie.offset))
		b = f.appendRelocs(w, b, file, frames.rels[fde.firstRel:fde.endRel], uint64(fde.offset))
	}
	for n := in.edge; n != 0; n = file.edges[n-1].next { // such as its ARM unwind table
		if to := file.edges[n-1].to; f.linkedTo(to) == c.sec {
			b = f.appendRelocs(w, append(b, f.inputs[to].data...), file, f.inputs[to].rels, 0)
		}
	}
	c.hash[0], w.buffer = f.hash(b), b
	c.edges = w.words.Copy(w.indexes)
}

func (f *folder) appendRelocs(w *worker, b []byte, file *file, rels []elf.Rela64, base uint64) []byte {
	for i := range rels {
		r := &rels[i]
		if int(elf.R_SYM64(r.Info)) >= len(file.syms) {
			continue // reported when it is applied
		}
		to := f.refer(file, elf.R_SYM64(r.Info))
		offset, addend := f.details[to.id].value, uint64(r.Addend)
		if to.id == 0 {
			offset = file.syms[to.index].Value
		}
		which := uint64(to.sec)
		switch {
		case to.id != 0 && (to.sec == 0 || to.attrs&(preemptible|ifunc) != 0):
			which = 1<<32 | uint64(to.id)
		case to.attrs&ifunc != 0: // not the same as its resolver, which has its address
			which |= 4 << 32
		case f.number[to.sec] != 0:
			which, w.indexes = 2<<32, append(w.indexes, f.number[to.sec]-1)
		case f.inputs[to.sec].kind == merged && !f.inputs[to.sec].packed:
			if to.id == 0 && elf.ST_TYPE(file.syms[to.index].Info) == elf.STT_SECTION {
				offset, addend = offset+addend, 0
			}
			if data := f.inputs[to.sec].data; offset < uint64(len(data)) {
				m := f.shapeOf(to.sec)
				inside := offset % uint64(m.entsize)
				piece := data[offset-inside:]
				b, which, offset = append(b, piece[:m.sizeAt(piece)]...), 3<<32|uint64(f.secs[to.sec].Rule), inside|uint64(f.secs[to.sec].Align)<<32
			}
		}
		b = appendNumbers(b, r.Off-base|uint64(elf.R_TYPE64(r.Info))<<48, which, offset, addend)
	}
	return b
}

// dropSingles finds each candidate's leader, removes those alone in their classes, and counts the classes left.
func (f *folder) dropSingles(active []uint32) (_ []uint32, classes int) {
	size := 2 << bits.Len(uint(len(active)))
	if f.table == nil {
		f.table = mem.Large[atomic.Uint32](size)
	} else {
		clear(f.table[:size])
	}
	each := func(body func(c *candidate, i uint32)) {
		f.eachSpan(len(active), 2048, func(_ *worker, from, to int) {
			for _, i := range active[from:to] {
				body(&f.candidates[i], i)
			}
		})
	}
	each(func(c *candidate, i uint32) {
		c.followed.Store(false)
		for at := int(c.hash[0][0]) & (size - 1); ; {
			slot := f.table[at].Load()
			if slot != 0 && f.candidates[slot-1].hash[0] != c.hash[0] {
				at = (at + 1) & (size - 1)
			} else if slot != 0 && slot <= i || f.table[at].CompareAndSwap(slot, i+1) {
				c.leader = uint32(at)
				return
			}
		}
	})
	each(func(c *candidate, i uint32) {
		if c.leader = f.table[c.leader].Load() - 1; c.leader != i && !f.candidates[c.leader].followed.Load() {
			f.candidates[c.leader].followed.Store(true)
		}
	})
	active = slices.DeleteFunc(active, func(i uint32) bool {
		if f.candidates[i].followed.Load() {
			classes++
			return false
		}
		return f.candidates[i].leader == i
	})
	return active, classes
}

// fold replaces each section by the first of its class.
func (f *folder) fold(active []uint32) {
	into := f.number
	clear(into)
	for _, i := range active {
		c := &f.candidates[i]
		if leader := f.candidates[c.leader].sec; leader != c.sec && slices.Equal(f.inputs[leader].data, f.inputs[c.sec].data) {
			into[c.sec], f.secs[c.sec].Live = uint32(leader), false
			f.secs[leader].Align = max(f.secs[leader].Align, f.secs[c.sec].Align)
			if f.cfg.PrintICF {
				f.printf("folding identical section %s into %s", f.describe(c.sec), f.describe(leader))
			}
		}
	}
	f.eachObject(func(_ *worker, file *file) {
		for id := file.firstSec; id < file.endSec; id++ {
			if into[f.linkedTo(id)] != 0 {
				f.secs[id].Live = false
			}
		}
		for i, id := range file.secs {
			if into[id] != 0 {
				file.secs[i] = secID(into[id])
			}
		}
		f.markFrames(file)
	})
	f.eachSymbol(func(_ *worker, from, to symID) {
		for id := from; id < to; id++ {
			if leader := into[f.syms[id].sec]; leader != 0 {
				f.syms[id].sec = secID(leader)
			}
		}
	})
	f.dropDeadSites()
}
