package link

import (
	"cmp"
	"debug/elf"
	"slices"

	"mc/lib/mem"
	"mc/mc-ld/layout"
)

// outputChunks splits an output section, at the starts of its members, into chunks of about chunkSize.
func (l *linker) outputChunks(out *layout.Output, fileOffset uint64) []chunk {
	var chunks []chunk
	members, data := out.Members, out.Data
	startOf := func(id secID) uint64 { return l.secs[id].Addr - l.baseOf(out) }
	for start := uint64(0); start < out.Size; {
		for len(data) > 0 && data[0].Offset+data[0].Size <= start {
			data = data[1:]
		}
		for len(members) > 0 && l.secs[members[0]].Size == 0 {
			members = members[1:]
		}
		// A long stretch of nothing is left as the zeros that the file starts with.
		next := out.Size
		if len(members) > 0 {
			next = startOf(members[0])
		}
		if len(data) > 0 {
			next = min(next, data[0].Offset)
		}
		if next > start+blockSize {
			start = next
			continue
		}
		if len(members) > 0 && startOf(members[0]) == start {
			if parts, ok := l.partsOf(members[0], fileOffset+start); ok {
				chunks, start, members = append(chunks, parts...), start+l.secs[members[0]].Size, members[1:]
				continue
			}
		}
		n, _ := slices.BinarySearchFunc(members, start+chunkSize, func(id secID, limit uint64) int { return cmp.Compare(startOf(id), limit) })
		if n > 0 && startOf(members[n-1]) > start && startOf(members[n-1])+l.secs[members[n-1]].Size > start+chunkSize {
			n-- // the last would reach past the limit
		}
		end := min(out.Size, start+chunkSize)
		if n > 0 {
			end = max(end, startOf(members[n-1])+l.secs[members[n-1]].Size)
		}
		if n < len(members) {
			end = min(end, startOf(members[n]))
		}
		from, some, someData := start, members[:n], data
		chunks = append(chunks, chunk{fileOffset + start, end - start, func(w *worker, b []byte) { l.writeMembers(w, out, some, someData, from, b) }})
		start, members = end, members[n:]
	}
	return chunks
}

// partsOf returns the chunks of a large section at an offset in the file, unless it must be written whole.
func (l *linker) partsOf(id secID, offset uint64) ([]chunk, bool) {
	switch sec, in := &l.secs[id], &l.inputs[id]; {
	case sec.Size <= chunkSize:
	case sec.Type == elf.SHT_NOBITS: // the file starts as zeros
		return nil, true
	case in.kind == generated && l.made.all[id].parts != nil:
		return l.made.all[id].parts(offset), true
	case in.kind == copied && !in.packed && len(in.rels) == 0 && uint64(len(in.data)) == sec.Size && !isCode(sec.Flags):
		return bytesAt(in.data)(offset), true
	case in.kind == copied && !in.packed && uint64(len(in.data)) == sec.Size && sec.Size >= hugeSection && l.pools == nil:
		return l.slicesOf(id, offset)
	}
	return nil, false
}

// baseOf returns the address that the members of an output section count from.
func (l *linker) baseOf(out *layout.Output) uint64 {
	if len(out.Members) > 0 && l.secs[out.Members[0]].Addr < out.Addr {
		return 0
	}
	return out.Addr
}

// writeMembers writes the part of an output section that starts at offset from.
func (l *linker) writeMembers(w *worker, out *layout.Output, members []secID, data []layout.Data, from uint64, b []byte) {
	base, end := l.baseOf(out)+from, uint64(0)
	gap := func(to uint64) {
		if out.Flags&elf.SHF_EXECINSTR != 0 && len(l.arch.Nop) > 0 {
			repeat(b[end:to], l.arch.Nop, from+end)
		} else {
			clear(b[end:to])
		}
	}
	for i, id := range members {
		if i+2*lookAhead < len(members) {
			mem.Prefetch(l.inputs[members[i+2*lookAhead]:][:1])
		}
		if i+lookAhead < len(members) {
			l.prefetchSection(members[i+lookAhead])
		}
		if in := &l.inputs[id]; len(in.rels) > 0 {
			l.prefetchTargets(w, in, out.Flags, l.inputs[members[min(i+2, len(members)-1)]].file == in.file)
		}
		if sec := &l.secs[id]; sec.Size > 0 {
			start := sec.Addr - base
			if start > end {
				gap(start)
			}
			end = start + sec.Size
			l.writeSection(w, id, b[start:end:end])
		}
	}
	gap(uint64(len(b)))
	for _, d := range data {
		if d.Offset >= from+uint64(len(b)) {
			break
		}
		start := max(d.Offset, from)
		repeat(b[start-from:min(d.Offset+d.Size-from, uint64(len(b)))], d.Pattern, start-d.Offset)
	}
}

// repeat fills b with a pattern, starting skip bytes into it.
func repeat(b, pattern []byte, skip uint64) {
	at := int(skip % uint64(len(pattern)))
	for i := range b {
		b[i] = pattern[at]
		if at++; at == len(pattern) {
			at = 0
		}
	}
}

func (l *linker) writeSection(w *worker, id secID, out []byte) {
	switch in := &l.inputs[id]; in.kind {
	case copied:
		data := in.data
		if in.packed {
			data = l.unpack(in, out)
		} else {
			clear(out[copy(out, data):])
		}
		if len(in.rels) > 0 {
			l.relocate(&patch{w: w, sec: id, file: l.files[in.file], in: data, out: out, addr: l.addr(id)}, in.rels)
		}
		if l.secs[id].Flags&elf.SHF_EXECINSTR != 0 {
			l.finishCode(w, id, out)
		}
	case merged:
		l.writeMerged(id, out)
	case frames:
		l.writeFrames(w, id, out)
	case generated:
		clear(out)
		if l.made.all[id].write != nil {
			l.made.all[id].write(out)
		}
	}
}
