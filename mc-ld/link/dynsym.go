package link

import (
	"debug/elf"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/mc-ld/order"
	"mc/mc-ld/script"
)

// dynamicTables holds what the loader reads.
type dynamicTables struct {
	loaderTables
	dynsyms     []dynsym // from index 1: imports, then exports in the order of their GNU hash buckets
	firstExport int
	buckets     uint32
	dynstr      stringTable // the symbols' names follow these
}

type dynsym struct {
	id           symID
	hash, offset uint32 // of its name
	version      uint16
	found        bool // the loader can find it here
}

// stringTable is an ELF string table under construction.
type stringTable struct {
	data    []byte
	offsets map[string]uint32
}

func (t *stringTable) add(s string) uint32 {
	if t.offsets == nil {
		t.data, t.offsets = []byte{0}, map[string]uint32{"": 0}
	}
	offset, ok := t.offsets[s]
	if !ok {
		offset = uint32(len(t.data))
		t.data, t.offsets[s] = append(append(t.data, s...), 0), offset
	}
	return offset
}

const (
	verdefSize, verdauxSize  = 20, 8
	verneedSize, vernauxSize = 16, 16
	bloomShift               = 26
)

// dynamicName returns a symbol's name without its version.
func (l *linker) dynamicName(id symID) string {
	name, _, _ := strings.Cut(l.names.Text[id], "@")
	return name
}

func sysvHash(name string) uint32 {
	var h uint32
	for _, c := range []byte(name) {
		h = h<<4 + uint32(c)
		h ^= h >> 24 & 0xf0
	}
	return h & 0x0fffffff
}

// isFoundHere reports whether the loader can find a symbol in the output.
func isFoundHere(attrs attr) bool { return attrs&(exported|needsAddress) != 0 }

func (l *linker) sizeDynamicSymbols() {
	if !l.dynamic {
		return
	}
	ids := l.collectSymbols(func(id symID) bool {
		s := &l.syms[id]
		if s.attrs&imported != 0 {
			flags := l.states[id].flags
			return s.attrs&(anyNeeds|isCopy) != 0 || flags&forced != 0 && s.attrs&unresolved == 0 ||
				!l.cfg.GCSections && s.attrs&unresolved == 0 && (l.states[id].rank == sharedDef || !l.executable())
		}
		return s.attrs&(exported|discarded) == exported && (s.sec == 0 || l.secs[s.sec].Live)
	})
	l.dynsyms = mem.Large[dynsym](len(ids))
	l.eachSpan(len(ids), 2048, func(_ *worker, from, to int) {
		for i := from; i < to; i++ {
			if i+lookAhead < to {
				mem.PrefetchStart(l.names.Text[ids[i+lookAhead]])
			}
			name := l.dynamicName(ids[i])
			l.dynsyms[i] = dynsym{
				id: ids[i], hash: elffile.GNUHash(name), offset: uint32(len(name) + 1),
				version: max(l.details[ids[i]].version, versionGlobal), found: isFoundHere(l.syms[ids[i]].attrs),
			}
		}
	})
	for _, s := range l.dynsyms {
		if !s.found {
			l.firstExport++
		}
	}
	exports := len(ids) - l.firstExport
	l.buckets = uint32(exports/4 + 1)
	order.ByKey(l.dynsyms, func(s dynsym) uint64 {
		if !s.found {
			return 0
		}
		return uint64(1 + s.hash%l.buckets)
	})
	l.dynamicTags() // enters its strings
	l.sizeVersions()
	size := uint32(len(l.dynstr.data))
	for i := range l.dynsyms {
		s := &l.dynsyms[i]
		s.offset, size, l.details[s.id].dynsym = size, size+s.offset, uint32(i+1)
	}
	m, count := &l.made, uint64(len(ids)+1)
	l.fillInParts(m.dynstr, uint64(size), l.dynamicNameChunks)
	l.fillInParts(m.dynsym, count*uint64(l.enc.SymbolSize()), l.dynamicSymbolChunks)
	m.all[m.dynsym].info = 1
	if l.cfg.GNUHash || !l.cfg.SysVHash {
		l.fill(m.gnuHash, 16+l.bloomWords()*l.word()+4*uint64(int(l.buckets)+exports), l.writeGNUHash)
	}
	if l.cfg.SysVHash || !l.cfg.GNUHash || l.cfg.MELF != nil {
		l.fill(m.hash, 4*(2+2*count), l.writeSysVHash)
	}
}

// dynsymsPerChunk is few enough for all that they refer to to be asked for at once. They are in the order of their hashes.
const dynsymsPerChunk = 256

func (l *linker) dynamicNameChunks(offset uint64) []chunk {
	chunks := bytesAt(l.dynstr.data)(offset)
	for first := 0; first < len(l.dynsyms); first += dynsymsPerChunk {
		some, end := l.dynsyms[first:], l.secs[l.made.dynstr].Size
		if len(some) > dynsymsPerChunk {
			some, end = some[:dynsymsPerChunk], uint64(some[dynsymsPerChunk].offset)
		}
		start := uint64(some[0].offset)
		chunks = append(chunks, chunk{offset + start, end - start, func(_ *worker, out []byte) {
			var names [dynsymsPerChunk]string
			for i := range some {
				names[i] = l.names.Text[some[i].id]
			}
			mem.PrefetchStrings(names[:len(some)])
			for _, s := range some {
				n := copy(out, l.dynamicName(s.id))
				out[n], out = 0, out[n+1:]
			}
		}})
	}
	return chunks
}

func (l *linker) dynamicSymbolChunks(offset uint64) []chunk {
	size := l.enc.SymbolSize()
	chunks := bytesAt(make([]byte, size))(offset)
	offset += uint64(size)
	for some := range slices.Chunk(l.dynsyms, dynsymsPerChunk) {
		chunks = append(chunks, chunk{offset, uint64(len(some) * size), func(_ *worker, out []byte) {
			var ids [dynsymsPerChunk]symID
			for i := range some {
				ids[i] = some[i].id
			}
			l.prefetchGlobals(ids[:len(some)])
			for i, s := range some {
				var sym elf.Sym64
				l.globalSymbol(&sym, s.id)
				sym.Name = s.offset
				l.enc.PutSymbol(out[i*size:], &sym)
			}
		}})
		offset += uint64(len(some) * size)
	}
	return chunks
}

// bloomWords returns the size of the GNU hash table's filter, at about 12 bits a symbol.
func (l *linker) bloomWords() uint64 {
	return 1 << bits.Len(uint((len(l.dynsyms)-l.firstExport)*12/(8*l.enc.WordSize())))
}

func (l *linker) writeGNUHash(out []byte) {
	words, wordBits := uint32(l.bloomWords()), uint32(8*l.word())
	copy(mem.View[uint32](out), []uint32{l.buckets, uint32(l.firstExport + 1), words, bloomShift})
	bloom, rest := out[16:], mem.View[uint32](out[16+l.bloomWords()*l.word():])
	buckets, chains := rest[:l.buckets], rest[l.buckets:]
	exports := l.dynsyms[l.firstExport:]
	for i, s := range exports {
		for _, bit := range [2]uint32{s.hash % wordBits, s.hash >> bloomShift % wordBits} {
			bloom[(s.hash/wordBits%words*wordBits+bit)/8] |= 1 << (bit % 8)
		}
		bucket := s.hash % l.buckets
		if buckets[bucket] == 0 {
			buckets[bucket] = uint32(l.firstExport + 1 + i)
		}
		chains[i] = s.hash &^ 1
		if i+1 == len(exports) || exports[i+1].hash%l.buckets != bucket {
			chains[i] |= 1
		}
	}
}

func (l *linker) writeSysVHash(out []byte) {
	table, count := mem.View[uint32](out), uint32(len(l.dynsyms)+1)
	table[0], table[1] = count, count
	buckets, chains := table[2:], table[2+count:]
	for i, s := range l.dynsyms {
		bucket := &buckets[sysvHash(l.dynamicName(s.id))%count]
		chains[i+1], *bucket = *bucket, uint32(i+1)
	}
}

// sizeVersions builds the tables of versions defined and needed, and gives imported symbols theirs.
func (l *linker) sizeVersions() {
	m := &l.made
	if len(l.verdefs) > 0 {
		l.fillWith(m.verdef, l.encodeVerdefs())
		m.all[m.verdef].info = uint32(len(l.verdefs) + 1)
	}
	needs := map[*file][]string{}
	need := func(f *file, version string) {
		if !slices.Contains(needs[f], version) {
			needs[f] = append(needs[f], version)
		}
	}
	versionOf := func(id symID) (*file, string) {
		if l.states[id].rank != sharedDef {
			return nil, ""
		}
		f := l.files[l.defs[id].file]
		return f, f.shared.versionName(l.defs[id].index)
	}
	for _, s := range l.dynsyms {
		if f, version := versionOf(s.id); version != "" {
			need(f, version)
		}
	}
	firstIndex, next := map[*file]int{}, firstVersion+len(l.verdefs)
	var table []byte
	for _, f := range l.needed {
		// glibc asks for this mark, so that a loader too old for .relr.dyn refuses the program instead of crashing in it.
		if l.cfg.PackRelative && l.cfg.PIC() && slices.Contains(f.shared.versions, "GLIBC_ABI_DT_RELR") {
			need(f, "GLIBC_ABI_DT_RELR")
		}
	}
	for _, f := range l.needed {
		if versions := needs[f]; len(versions) > 0 {
			m.all[m.verneed].info++
			table = l.appendVerneed(table, f, versions, next, int(m.all[m.verneed].info) == len(needs))
			firstIndex[f], next = next, next+len(versions)
		}
	}
	l.fillWith(m.verneed, table)
	if next == firstVersion {
		return
	}
	for i, s := range l.dynsyms {
		if f, version := versionOf(s.id); version != "" {
			l.dynsyms[i].version = uint16(firstIndex[f] + slices.Index(needs[f], version))
		}
	}
	l.fill(m.versym, 2*uint64(len(l.dynsyms)+1), func(out []byte) {
		for i, s := range l.dynsyms {
			binary.LittleEndian.PutUint16(out[2*(i+1):], s.version)
		}
	})
}

// appendWords appends a record of 32-bit fields. Pairs of 16-bit fields are given as low | high<<16.
func appendWords(b []byte, words ...uint32) []byte { return append(b, mem.Bytes(words)...) }

// nextOffset returns a record's link to the next one, which the last does not have.
func nextOffset(size int, last bool) uint32 {
	if last {
		return 0
	}
	return uint32(size)
}

func (l *linker) encodeVerdefs() []byte {
	const flagBase = 1
	var table []byte
	for i, v := range slices.Concat([]script.Version{{Name: l.soname()}}, l.verdefs) {
		names, flags := slices.Concat([]string{v.Name}, v.Parents), uint32(0)
		if i == 0 {
			flags = flagBase
		}
		table = appendWords(table, 1|flags<<16, uint32(i+1|len(names)<<16), sysvHash(v.Name), verdefSize,
			nextOffset(verdefSize+len(names)*verdauxSize, i == len(l.verdefs)))
		for n, name := range names {
			table = appendWords(table, l.dynstr.add(name), nextOffset(verdauxSize, n+1 == len(names)))
		}
	}
	return table
}

func (l *linker) appendVerneed(table []byte, f *file, versions []string, firstIndex int, last bool) []byte {
	table = appendWords(table, uint32(1|len(versions)<<16), l.dynstr.add(f.shared.soname), verneedSize,
		nextOffset(verneedSize+len(versions)*vernauxSize, last))
	for n, name := range versions {
		table = appendWords(table, sysvHash(name), uint32(firstIndex+n)<<16, l.dynstr.add(name), nextOffset(vernauxSize, n+1 == len(versions)))
	}
	return table
}
