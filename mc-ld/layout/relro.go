package layout

import "mc/mc-ld/script"

// The loader makes the start of the data segment read-only once it has relocated it (RELRO). Protection goes by whole
// pages, so that part must end on a page boundary; and rather than pad it, the segment starts as late as it can:
//
//	. = DATA_SEGMENT_ALIGN(...);       0x3000 at first, then 0x3e00
//	.got : { ... }                     0x200 bytes
//	. = DATA_SEGMENT_RELRO_END(0, .);  0x3200 at first, then 0x4000
//
// So a first pass measures the part, and a second places it.
type dataSegment struct {
	hasRelro bool

	placed              bool // base is decided; otherwise this pass measures
	stale               bool // what it was decided from has changed
	base                uint64
	maxPage, commonPage uint64
	dot                 uint64 // where the previous segment ended
	relroEnd, relroTail uint64 // relroTail bytes after DATA_SEGMENT_RELRO_END are protected too
	end                 uint64
	started, ended      bool
}

// align is DATA_SEGMENT_ALIGN.
func (d *dataSegment) align(dot, maxPage, commonPage uint64) uint64 {
	if !d.placed {
		d.dot, d.maxPage, d.commonPage, d.started = dot, max(maxPage, 1), max(commonPage, 1), true
		d.base = alignUp(dot, maxPage)
		if !d.hasRelro {
			d.base += dot & (d.maxPage - 1)
		}
	} else if dot != d.dot {
		d.dot, d.stale = dot, true
		d.base += alignUp(dot-min(dot, d.base), d.maxPage)
	}
	return d.base
}

// endRelro is DATA_SEGMENT_RELRO_END.
func (d *dataSegment) endRelro(dot, tail uint64) uint64 {
	if !d.hasRelro {
		return dot
	}
	d.relroEnd, d.relroTail = dot+tail, tail
	if d.placed {
		d.relroEnd = alignUp(d.relroEnd, d.maxPage)
	}
	return d.relroEnd - tail
}

// lazySlots returns the size of .got.plt. No more than that is protected after DATA_SEGMENT_RELRO_END,
// whatever the script says, or ordinary variables would be.
func (l *Layout) lazySlots() uint64 {
	if s := l.find(".got.plt"); s != nil {
		return s.Size
	}
	return 0
}

// wantsRelro reports whether the script marks out a RELRO part that has something in it.
func (l *Layout) wantsRelro() bool {
	if l.cfg.NoRelro || l.relocatable {
		return false
	}
	inside, filled := false, false
	for at := l.steps.next; at != &l.steps; at = at.next {
		if s := at.section; s != nil {
			filled = filled || inside && s.kept && s.traits.has(allocated) && !s.traits.overlaid()
		} else if a, ok := at.Statement.(*script.Assignment); ok {
			ends := false
			a.Value.Walk(func(e *script.Expr) {
				inside = inside || e.Op == script.DataSegmentAlign
				ends = ends || e.Op == script.DataSegmentRelroEnd
			})
			if ends {
				return filled
			}
		}
	}
	return false
}

// placeDataSegment chooses the start of the data segment after a measuring pass, and reports whether it needs another.
func (l *Layout) placeDataSegment() bool {
	d := &l.data
	if !d.started {
		return false
	}
	d.placed = true
	if !d.hasRelro {
		// Starting on a fresh page may save one.
		mask := d.commonPage - 1
		head, tail := -d.base&mask, d.end&mask
		if !d.ended || head == 0 || tail == 0 || d.base&^mask == d.end&^mask || head+tail > d.commonPage {
			return false
		}
		d.base = alignUp(d.dot, d.maxPage) + (d.dot+mask)&(d.maxPage-d.commonPage)
		return true
	}
	start := alignUp(d.relroEnd, d.maxPage) - d.relroTail
	for i := len(l.Outputs) - 1; i >= 0; i-- {
		if s := l.sections[l.Outputs[i].ID]; s.traits.has(allocated) && s.Addr >= d.base && s.Addr < d.relroEnd-d.relroTail {
			start = (start - s.span()) &^ (s.Align - 1)
		}
	}
	d.base = max(d.base, start)
	return true
}
