package link

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"mc/lib/mem"
	"mc/mc-ld/layout"
	"mc/mc-ld/order"
)

// .eh_frame is a run of records. An FDE says how to unwind one function, and points back at a CIE, which holds what
// many functions share. The linker drops the FDEs of functions that are not in the output, and all but the first of
// equal CIEs. Each input section shrinks in place, so scripts and crtbegin's label see it like any other.
// .eh_frame_hdr is a table of the FDEs sorted by address, for the unwinder to search.
// The Linux Standard Base describes both.

// frameRecord is a CIE, or the FDE of a function that has a section.
type frameRecord struct {
	sec              secID
	offset, size     uint32
	firstRel, endRel uint32
	cie              uint32 // the index of an FDE's CIE in the file's frames; a CIE's own
	function         secID  // 0 for a CIE
	next             uint32 // the function's next FDE, counted from 1
	live             bool
	// home and out say where the record lies in the output. For a dropped CIE, that is where its equal lies.
	home secID
	out  uint32
}

type frameState struct {
	frameSections []secID // in output order
	fdeCount      int
}

const terminatorSize = 4

func (l *linker) splitFrames(w *worker, f *file, id secID) error {
	in := &l.inputs[id]
	data, le := in.data, binary.LittleEndian
	if len(data) > math.MaxInt32 {
		return errors.New("larger than 2 GiB")
	}
	prefetchTable(data)
	if !slices.IsSortedFunc(in.rels, byPlace) {
		in.rels = slices.Clone(in.rels)
		slices.SortStableFunc(in.rels, byPlace)
	}
	first := len(f.frames)
	if first == 0 { // append makes room for a file's further sections, which are rare
		f.frames = w.someRecords[:0]
		defer func() {
			w.someRecords, f.frames = f.frames, w.records.Copy(f.frames)
		}()
	}
	in.extra = uint32(first)
	rel := 0
	for at, size := 0, 0; at+4 <= len(data); at += size {
		if size = 4 + int(le.Uint32(data[at:])); size == terminatorSize {
			continue
		}
		if size < 8 || size > len(data)-at {
			return fmt.Errorf("the record at %#x has a bad length", at)
		}
		for rel < len(in.rels) && in.rels[rel].Off < uint64(at) {
			rel++
		}
		r := frameRecord{sec: id, offset: uint32(at), size: uint32(size), firstRel: uint32(rel), cie: uint32(len(f.frames))}
		for rel < len(in.rels) && in.rels[rel].Off < uint64(at+size) {
			rel++
		}
		r.endRel = uint32(rel)
		if back := le.Uint32(data[at+4:]); back != 0 {
			cie, ok := findCIE(f.frames, first, uint32(at+4)-back)
			if !ok {
				return fmt.Errorf("the record at %#x does not point at a CIE", at)
			}
			r.cie = cie
			if r.firstRel < r.endRel && int(elf.R_SYM64(in.rels[r.firstRel].Info)) < len(f.syms) &&
				!l.coversNothing(data[at+8:at+size], &in.rels[r.firstRel]) {
				r.function = f.sectionOf(elf.R_SYM64(in.rels[r.firstRel].Info))
			}
			if r.function == 0 {
				continue // as for every lost copy of an inline function
			}
			r.next, l.inputs[r.function].fde = l.inputs[r.function].fde, uint32(len(f.frames)+1)
		}
		f.frames = append(f.frames, r)
	}
	return nil
}

// coversNothing reports whether an FDE is for an empty function, as __builtin_unreachable makes. That has the address
// of the next function, whose FDE it would hide from the unwinder. fields starts with the address, then the size.
func (l *linker) coversNothing(fields []byte, address *elf.Rela64) bool {
	if len(fields) < 8 || binary.LittleEndian.Uint32(fields[4:]) != 0 {
		return false
	}
	kind := l.relocKind(address)
	return kind != nil && (kind.Size == 4 || kind.Size == 8 && len(fields) >= 16 && allZero(fields[8:16]))
}

// findCIE returns the index of the CIE at an offset, among the records from first on.
func findCIE(records []frameRecord, first int, offset uint32) (uint32, bool) {
	if last := len(records) - 1; last >= first && records[records[last].cie].offset == offset {
		return records[last].cie, true
	}
	i, ok := slices.BinarySearchFunc(records[first:], offset, func(r frameRecord, offset uint32) int { return int(r.offset) - int(offset) })
	return uint32(first + i), ok && records[first+i].cie == uint32(first+i)
}

// recordsOf returns the records of an .eh_frame section, and the index of the first in its file's frames.
func (l *linker) recordsOf(id secID) ([]frameRecord, uint32) {
	in := &l.inputs[id]
	records := l.files[in.file].frames[in.extra:]
	if n := len(records); n > 0 && records[n-1].sec != id {
		records = records[:slices.IndexFunc(records, func(r frameRecord) bool { return r.sec != id })]
	}
	return records, in.extra
}

// markFrames decides which of a file's records are live.
func (l *linker) markFrames(f *file) {
	for i := range f.frames {
		r := &f.frames[i]
		if r.live = r.function != 0 && l.secs[r.function].Live && l.secs[r.sec].Live; r.live {
			f.frames[r.cie].live = true
		}
	}
}

// scanFrames scans the relocations of a file's live records.
func (s *scanner) scanFrames(f *file) {
	s.markFrames(f)
	for i := 0; i < len(f.frames); i++ {
		if first := &f.frames[i]; first.live {
			for i+1 < len(f.frames) && f.frames[i+1].live && f.frames[i+1].sec == first.sec && f.frames[i+1].firstRel == f.frames[i].endRel {
				i++
			}
			s.scan(first.sec, int(first.firstRel), int(f.frames[i].endRel))
		}
	}
}

// cieKey tells CIEs apart: by their bytes, and by the personality routine that their one relocation names.
type cieKey struct {
	out    uint32
	bytes  string
	info   uint64
	addend int64
}

// shrinkFrames gives the live records their places.
func (l *linker) shrinkFrames() {
	for _, out := range l.layout.Outputs {
		start, terminate := len(l.frameSections), !l.layout.Scripted && !l.relocatable()
		for _, id := range l.framesIn(out) {
			l.frameSections = append(l.frameSections, id)
			if data := l.inputs[id].data; len(data) == terminatorSize {
				terminate = true
			}
		}
		if sections := l.frameSections[start:]; len(sections) > 0 {
			l.placeRecords(sections)
			if terminate {
				l.secs[sections[len(sections)-1]].Size += terminatorSize
			}
		}
	}
	if l.has(l.made.ehFrameHdr) {
		l.secs[l.made.ehFrameHdr].Size = 12 + 8*uint64(l.fdeCount)
	}
}

func (l *linker) framesIn(out *layout.Output) []secID {
	if !l.layout.Scripted && out.Name != ".eh_frame" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(out.Members), func(id secID) bool { return l.inputs[id].kind != frames })
}

func (l *linker) placeRecords(sections []secID) {
	loaded := map[secID]bool{} // sections with relocations for the loader, whose CIEs must stay
	for _, run := range l.relatives {
		if l.inputs[run.sec].kind == frames {
			loaded[run.sec] = true
		}
	}
	for _, site := range l.symbolic {
		if l.inputs[site.sec].kind == frames {
			loaded[site.sec] = true
		}
	}
	cies := map[cieKey]*frameRecord{}
	for n, id := range sections {
		in := &l.inputs[id]
		f := l.files[in.file]
		records, first := l.recordsOf(id)
		size := uint32(0)
		for i := range records {
			r := &records[i]
			if r.live = r.live && (r.function == 0 || l.has(r.function)); !r.live {
				continue
			}
			if r.cie != first+uint32(i) {
				l.fdeCount++
			} else if key, ok := l.keyOfCIE(f, in, r); ok && !loaded[id] {
				if equal := cies[key]; equal != nil {
					r.live, r.home, r.out = false, equal.home, equal.out
					continue
				}
				cies[key] = r
			}
			r.home, r.out, size = id, size, size+uint32(mem.AlignUp(uint64(r.size), 4))
		}
		l.secs[id].Size = uint64(size)
		if n > 0 {
			l.secs[id].Align = min(l.secs[id].Align, 2) // padding would read as the terminator
		}
	}
}

func (l *linker) keyOfCIE(f *file, in *input, r *frameRecord) (cieKey, bool) {
	key := cieKey{out: l.secs[r.sec].Out, bytes: mem.String(in.data[r.offset:][:r.size])}
	if r.endRel == r.firstRel {
		return key, true
	}
	rel := &in.rels[r.firstRel]
	global := elf.R_SYM64(rel.Info) - f.firstGlobal
	if r.endRel > r.firstRel+1 || int(global) >= len(f.ids) {
		return key, false
	}
	key.info, key.addend = elf.R_INFO(uint32(f.ids[global]), elf.R_TYPE64(rel.Info)), rel.Addend
	return key, true
}

// frameOffset returns where an offset in an .eh_frame input lies in the shrunken section, if it is still there.
func (l *linker) frameOffset(id secID, offset uint64) (uint64, bool) {
	records, _ := l.recordsOf(id)
	i, _ := slices.BinarySearchFunc(records, offset+1, func(r frameRecord, offset uint64) int { return int(r.offset) - int(offset) })
	if i == 0 || !records[i-1].live || offset-uint64(records[i-1].offset) >= uint64(records[i-1].size) {
		return 0, false
	}
	return offset - uint64(records[i-1].offset) + uint64(records[i-1].out), true
}

func (l *linker) writeFrames(w *worker, id secID, out []byte) {
	in := &l.inputs[id]
	f, addr := l.files[in.file], l.addr(id)
	records, first := l.recordsOf(id)
	end := uint32(0)
	for i := range records {
		r := &records[i]
		if !r.live {
			continue
		}
		end = r.out + uint32(mem.AlignUp(uint64(r.size), 4))
		data, record := in.data[r.offset:][:r.size], out[r.out:end]
		clear(record[copy(record, data):])
		binary.LittleEndian.PutUint32(record, uint32(len(record)-4))
		if cie := &f.frames[r.cie]; r.cie != first+uint32(i) {
			binary.LittleEndian.PutUint32(record[4:], uint32(addr+uint64(r.out)+4-l.addr(cie.home)-uint64(cie.out)))
		}
		l.relocate(&patch{w: w, sec: id, file: f, in: data, out: record, addr: addr + uint64(r.out), base: uint64(r.offset)}, in.rels[r.firstRel:r.endRel])
	}
	clear(out[end:])
}

func (l *linker) sizeFrameHeader() {
	if l.cfg.EHFrameHdr && slices.ContainsFunc(l.files, func(f *file) bool {
		return slices.ContainsFunc(f.frames, func(r frameRecord) bool { return r.live })
	}) {
		l.fill(l.made.ehFrameHdr, 12, l.writeFrameHeader)
	}
}

func (l *linker) writeFrameHeader(out []byte) {
	const version, pcrelSdata4, udata4, datarelSdata4 = 1, 0x1b, 0x03, 0x3b
	type entry struct{ function, fde int32 }
	base := l.addr(l.made.ehFrameHdr)
	offset := func(addr uint64) int32 {
		distance := int64(addr - base)
		if distance != int64(int32(distance)) && l.arch.Is64 {
			l.log.errorf(".eh_frame_hdr: code or its unwind record lies more than 2 GiB from the table")
		}
		return int32(distance)
	}
	copy(out, []byte{version, pcrelSdata4, udata4, datarelSdata4})
	if len(l.frameSections) > 0 {
		binary.LittleEndian.PutUint32(out[4:], uint32(offset(l.layout.ByID[l.secs[l.frameSections[0]].Out].Addr)-4))
	}
	binary.LittleEndian.PutUint32(out[8:], uint32(l.fdeCount))
	table := mem.View[entry](out[12:])[:0]
	for _, id := range l.frameSections {
		in := &l.inputs[id]
		f := l.files[in.file]
		records, _ := l.recordsOf(id)
		for i := range records {
			if r := &records[i]; r.live && r.function != 0 {
				rel := &in.rels[r.firstRel]
				start := l.addr(r.function) + f.syms[elf.R_SYM64(rel.Info)].Value + uint64(rel.Addend)
				table = append(table, entry{offset(start), offset(l.addr(id) + uint64(r.out))})
			}
		}
	}
	order.ByKey(table, func(e entry) uint64 { return uint64(int64(e.function) - math.MinInt32) })
}
