package link

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"slices"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/mc-ld/arch"
	"mc/mc-ld/layout"
)

// ARM unwinds the stack by .ARM.exidx, a table that it searches by address (EHABI, section 6). An entry is two words:
// where a function starts, and either its unwinding instructions or the offset of longer ones in .ARM.extab. An entry
// reaches to the next, so the table must be sorted, and code that has none must get one that says so. The linker
// therefore takes the inputs' tables apart, and writes its own.

const (
	cannotUnwind   = 1
	indexEntrySize = 8
)

type unwindIndex struct {
	indexSection secID
	indexOf      []secID // by a section of code, the input's table for it
	indexEntries []indexEntry
}

type indexEntry struct {
	start, table uint32 // addresses; there is a table only if word is 0
	word         uint32
	filler       bool // no input asked for it
}

func (l *linker) takeUnwindIndexes() {
	l.eachObject(func(_ *worker, f *file) {
		for id := f.firstSec; id < f.endSec; id++ {
			if l.secs[id].Type == elffile.SectionARMExidx {
				l.inputs[id].extra = uint32(l.linkedTo(id))
			}
		}
	})
	size := uint64(0)
	for id := secID(maxMadeSections); int(id) < len(l.secs); id++ {
		sec := &l.secs[id]
		if sec.Type != elffile.SectionARMExidx || !sec.Live {
			continue
		}
		code := secID(l.inputs[id].extra)
		if code == 0 || len(l.inputs[id].data)%indexEntrySize != 0 {
			l.log.errorf("%s: the unwind index belongs to no code, or ends in part of an entry", l.describe(id))
			continue
		}
		if l.indexSection == 0 {
			l.indexSection = l.make(".ARM.exidx", elffile.SectionARMExidx, elf.SHF_ALLOC|elf.SHF_LINK_ORDER, 4, 0)
			l.secs[l.indexSection].Rule, l.indexOf = sec.Rule, make([]secID, len(l.secs))
		}
		sec.Live, size = false, size+sec.Size
		l.indexOf[code] = cmp.Or(l.indexOf[code], id) // folded sections share the first
	}
	if l.indexSection != 0 {
		l.fill(l.indexSection, size, l.writeUnwindIndex)
	}
}

// sizeUnwindIndex lists the entries for the present addresses, and reports whether their number has changed.
func (l *linker) sizeUnwindIndex() bool {
	if !l.has(l.indexSection) {
		return false
	}
	entries := l.indexEntries[:0]
	for _, out := range l.layout.Outputs {
		if isCode(out.Flags) {
			entries = l.appendOutputEntries(entries, out)
		}
	}
	// Of the entries for one address, the last stays, and an input's come last.
	byAddress := func(a, b indexEntry) int {
		if a.start != b.start || a.filler == b.filler {
			return cmp.Compare(a.start, b.start)
		} else if a.filler {
			return -1
		}
		return 1
	}
	if !slices.IsSortedFunc(entries, byAddress) {
		slices.SortStableFunc(entries, byAddress)
	}
	kept := entries[:0]
	for i, e := range entries {
		superseded := i+1 < len(entries) && entries[i+1].start == e.start
		if repeats := len(kept) > 0 && e.word != 0 && kept[len(kept)-1].word == e.word; !superseded && !repeats {
			kept = append(kept, e)
		}
	}
	sec, size := &l.secs[l.indexSection], uint64(len(kept))*indexEntrySize
	changed := size != sec.Size
	l.indexEntries, sec.Size = kept, size
	return changed
}

// appendOutputEntries appends the entries for an output section: its members' own, and fillers at their starts and its end.
func (l *linker) appendOutputEntries(entries []indexEntry, out *layout.Output) []indexEntry {
	fill := func(entries []indexEntry, start uint64) []indexEntry {
		if offset := int32(start - l.addr(l.indexSection)); offset <= -1<<30+1<<20 || offset >= 1<<30 {
			return entries // too far to list
		}
		return append(entries, indexEntry{start: uint32(start), word: cannotUnwind, filler: true})
	}
	hasCode := func(id secID) bool { return isCode(l.secs[id].Flags) && l.secs[id].Size > 0 }
	const span = 1024
	parts := make([][]indexEntry, len(out.Members)/span+1)
	l.eachSpan(len(out.Members), span, func(_ *worker, from, to int) {
		part := make([]indexEntry, 0, 2*(to-from))
		members := out.Members[from:to]
		for i, id := range members {
			if i+2*lookAhead < len(members) {
				mem.Prefetch(l.inputs[l.indexOf[members[i+2*lookAhead]]:][:1])
				l.prefetchSection(l.indexOf[members[i+lookAhead]])
			}
			if n := len(part); hasCode(id) {
				if part = l.appendIndexEntries(part, l.indexOf[id]); len(part) == n || part[n].start != uint32(l.addr(id)) {
					part = slices.Insert(part, n, fill(nil, l.addr(id))...)
				}
			}
		}
		parts[from/span] = part
	})
	entries = slices.Grow(entries, len(out.Members)+1)
	for _, part := range parts {
		entries = append(entries, part...)
	}
	for _, last := range slices.Backward(out.Members) {
		if hasCode(last) {
			if made := &l.made.all[l.indexSection]; made.link == 0 || out.Name == ".text" {
				made.link = last
			}
			return fill(entries, l.addr(last)+l.secs[last].Size)
		}
	}
	return entries
}

// appendIndexEntries appends those of an input's table.
func (l *linker) appendIndexEntries(entries []indexEntry, id secID) []indexEntry {
	in, first := &l.inputs[id], len(entries)
	for entry := range slices.Chunk(in.data, indexEntrySize) {
		entries = append(entries, indexEntry{word: binary.LittleEndian.Uint32(entry[4:])})
	}
	for i := range in.rels {
		r := &in.rels[i]
		if elf.R_TYPE64(r.Info) != uint32(elf.R_ARM_PREL31) || r.Off >= uint64(len(in.data)) {
			continue // it only keeps a personality routine in the link
		}
		if r.Off%4 != 0 || int(elf.R_SYM64(r.Info)) >= len(l.files[in.file].syms) {
			l.log.errorf("%s: the relocation is not for a word of the unwind index, or has no symbol", l.at(id, r.Off))
			break
		}
		to := l.locate(l.files[in.file], elf.R_SYM64(r.Info), r.Addend)
		if to.attrs&discarded != 0 {
			l.log.faultf("%s: `%s' is defined in a discarded section", l.at(id, r.Off), l.referentName(to))
		}
		e, addr := &entries[first+int(r.Off/indexEntrySize)], uint32(to.addr+uint64(r.Addend))
		if r.Off%indexEntrySize == 0 {
			e.start = addr &^ 1
		} else {
			e.table, e.word = addr, 0
		}
	}
	return entries
}

func (l *linker) writeUnwindIndex(out []byte) {
	put := func(offset int, addr uint32) {
		distance := int32(addr - uint32(l.addr(l.indexSection)) - uint32(offset))
		arch.PutPrel31(out[offset:], uint64(distance))
		if arch.Prel31(out[offset:]) != int64(distance) {
			l.log.faultf(".ARM.exidx at %#x cannot describe %#x, which is more than 1 GiB away", l.addr(l.indexSection), addr)
		}
	}
	for i, e := range l.indexEntries {
		put(i*indexEntrySize, e.start)
		binary.LittleEndian.PutUint32(out[i*indexEntrySize+4:], e.word)
		if e.word == 0 {
			put(i*indexEntrySize+4, e.table)
		}
	}
}
