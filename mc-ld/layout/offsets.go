package layout

import (
	"cmp"
	"debug/elf"
	"slices"
)

// unplaced is the Offset of a section that no segment has given a place yet.
const unplaced = ^uint64(0)

// assignOffsets places the allocated sections in the file, and writes out the segments.
func (l *Layout) assignOffsets(plans []plan) {
	for _, out := range l.Outputs {
		if out.Flags&elf.SHF_ALLOC != 0 {
			out.Offset = unplaced
		}
	}
	l.Segments = make([]elf.Prog64, len(plans), len(plans)+len(l.Extra))
	l.FileEnd, l.HeaderAddr, l.HeaderLoaded = l.headerSize(), 0, false
	loads := make([]int, 0, len(plans))
	for i := range plans {
		p := &plans[i]
		l.Segments[i] = elf.Prog64{Type: uint32(p.typ), Flags: uint32(p.permissions())}
		if p.typ == elf.PT_LOAD {
			loads = append(loads, i)
		}
	}
	slices.SortStableFunc(loads, func(a, b int) int { return cmp.Compare(plans[a].fileOrder(), plans[b].fileOrder()) })
	var headers elf.Prog64 // where the ELF header is, or would be, in memory
	for _, i := range loads {
		p, segment := &plans[i], &l.Segments[i]
		l.placeLoad(p, segment)
		if p.programHeaders || p.fileHeader {
			headers = elf.Prog64{Vaddr: segment.Vaddr - segment.Off, Paddr: segment.Paddr - segment.Off}
			l.HeaderAddr, l.HeaderLoaded = headers.Vaddr, p.fileHeader
		}
	}
	for _, out := range l.Outputs {
		if out.Offset == unplaced {
			out.Offset = alignUp(l.FileEnd, min(out.Align, l.maxPageSize()))
			if out.Type != elf.SHT_NOBITS {
				l.FileEnd = out.Offset + out.Size
			}
		}
	}
	for i := range plans {
		if plans[i].typ != elf.PT_LOAD {
			l.describeSegment(&plans[i], &l.Segments[i], &headers)
		}
	}
	for _, out := range l.Outputs {
		if out.Addr != 0 { // a script may give an address that is less aligned than the contents
			out.Align = min(out.Align, out.Addr&-out.Addr)
		}
	}
	l.Segments = append(l.Segments, l.Extra...)
	l.plans = plans
}

func (p *plan) permissions() elf.ProgFlag {
	if p.hasFlags {
		return p.flags
	}
	var flags elf.ProgFlag
	if p.fileHeader || p.programHeaders || len(p.sections) > 0 {
		flags = elf.PF_R
	}
	for _, s := range p.sections {
		if s.traits.has(code) {
			flags |= elf.PF_X
		}
		if !s.traits.has(readOnly) {
			flags |= elf.PF_W
		}
	}
	return flags
}

// fileOrder is the key by which loadable segments are ordered in the file.
func (p *plan) fileOrder() uint64 {
	switch {
	case p.fileHeader || p.programHeaders:
		return 0
	case p.hasLoad || len(p.sections) == 0:
		return max(p.load, 1)
	}
	return max(p.sections[0].Load, 1)
}

// headerRange returns the part of the file's headers that a segment holds.
func (l *Layout) headerRange(p *plan) (start, end uint64) {
	start = uint64(l.encoder().HeaderSize())
	end = start
	if p.fileHeader {
		start = 0
	}
	if p.programHeaders {
		end += uint64(cap(l.Segments) * l.encoder().SegmentSize())
	}
	return start, end
}

// placeLoad puts a PT_LOAD and its sections at the end of the file, where offsets and addresses agree within a page.
func (l *Layout) placeLoad(p *plan, segment *elf.Prog64) {
	segment.Align = 1
	if l.paged() {
		segment.Align = l.maxPageSize()
	}
	hasHeaders := p.fileHeader || p.programHeaders
	if len(p.sections) == 0 {
		segment.Paddr = p.load
		if hasHeaders {
			start, end := l.headerRange(p)
			segment.Off, segment.Filesz, segment.Memsz, segment.Vaddr = start, end-start, end-start, p.addr
		}
		return
	}
	for _, s := range p.sections {
		segment.Align = max(segment.Align, s.Align)
	}
	first := p.sections[0]
	offset := l.FileEnd
	if l.cfg.SeparateSegments && !hasHeaders {
		offset = alignUp(offset, l.maxPageSize())
	}
	offset += (first.Addr - offset) & (segment.Align - 1)
	segment.Off = offset
	if hasHeaders {
		segment.Off, _ = l.headerRange(p)
		segment.Filesz = l.headerSize() - segment.Off
		if offset-segment.Off > first.Addr {
			l.faults = append(l.faults, first.errorf("there is no room for the ELF headers before %s: start it at SIZEOF_HEADERS or later", first.Name))
		}
	}
	lead := offset - segment.Off
	segment.Vaddr, segment.Paddr, segment.Memsz = first.Addr-lead, first.Load-lead, lead
	if p.hasLoad {
		segment.Paddr = p.load
	}
	for _, s := range p.sections {
		at := lead + s.Load - first.Load
		if s.traits.has(hasBytes) {
			s.Offset, segment.Filesz = segment.Off+at, max(segment.Filesz, at+s.Size)
		} else {
			s.Offset = segment.Off + segment.Filesz
			if s.Load-first.Load != s.Addr-first.Addr && s.Addr >= first.Addr {
				at = lead + s.Addr - first.Addr // it is never loaded, so only its address counts
			}
		}
		if !s.traits.overlaid() {
			segment.Memsz = max(segment.Memsz, at+s.Size)
		}
	}
	if segment.Filesz > 0 || slices.ContainsFunc(p.sections, func(s *section) bool { return s.traits.has(hasBytes) }) {
		l.FileEnd = max(l.FileEnd, segment.Off+segment.Filesz)
	} else {
		segment.Off %= segment.Align // it needs nothing from the file
	}
}

// describeSegment fills in a segment that points into the loadable ones.
func (l *Layout) describeSegment(p *plan, segment, headers *elf.Prog64) {
	segment.Align = uint64(l.encoder().WordSize())
	switch {
	case p.typ == elf.PT_GNU_STACK:
		segment.Align, segment.Memsz = 16, l.cfg.StackSize
		if !p.hasFlags {
			segment.Flags = uint32(elf.PF_R | elf.PF_W)
			if l.ExecStack {
				segment.Flags |= uint32(elf.PF_X)
			}
		}
	case p.typ == elf.PT_GNU_RELRO && l.data.hasRelro:
		for _, out := range l.Outputs {
			if out.Flags&elf.SHF_ALLOC != 0 && out.Type != elf.SHT_NOBITS && out.Addr >= l.data.base && out.Addr < l.data.relroEnd {
				segment.Off, segment.Vaddr, segment.Paddr = out.Offset, out.Addr, out.Load
				segment.Memsz = l.data.relroEnd - out.Addr
				segment.Filesz = min(segment.Memsz, l.FileEnd-out.Offset)
				break
			}
		}
		segment.Flags, segment.Align = uint32(elf.PF_R), 1
	case p.fileHeader || p.programHeaders:
		start, end := l.headerRange(p)
		segment.Off, segment.Filesz, segment.Memsz = start, end-start, end-start
		segment.Vaddr, segment.Paddr = headers.Vaddr+start, headers.Paddr+start
	case len(p.sections) > 0:
		first := slices.MinFunc(p.sections, func(a, b *section) int { return cmp.Compare(a.Addr, b.Addr) })
		segment.Off, segment.Vaddr, segment.Paddr, segment.Align = first.Offset, first.Addr, first.Load, 1
		for _, s := range p.sections {
			segment.Memsz, segment.Align = max(segment.Memsz, s.Addr+s.Size-first.Addr), max(segment.Align, s.Align)
			if s.traits.has(hasBytes) && s.Offset >= first.Offset {
				segment.Filesz = max(segment.Filesz, s.Offset+s.Size-first.Offset)
			}
		}
	}
	if p.hasLoad {
		segment.Paddr = p.load
	}
}
