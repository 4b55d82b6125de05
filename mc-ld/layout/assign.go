package layout

import (
	"cmp"
	"encoding/binary"
	"math/bits"

	"mc/lib/mem"
	"mc/mc-ld/script"
)

// A script may use a value before the statement that sets it, and the size of the headers depends on the segments
// that the addresses give. So the whole script is run again, with the values of the last run standing in for those not
// yet known, until a round changes nothing. A run costs little: the members of a group are walked only if it has
// moved by other than a multiple of its alignment.

// pass is the state of a run through the script.
type pass struct {
	passes  int
	dot     uint64
	current *section // nil outside output sections
	faults  []error

	assigning  *symbolState
	recalls    bool // an expression has been more than a number, so it may need what a run finds out
	fromDot    bool // the expression being evaluated has used the location counter
	estimating bool // the linker cannot give the values of its symbols yet
	inMemory   bool // it belongs to MEMORY

	data        dataSegment
	firstTLS    *section
	tbssEnd     uint64 // if the last section was like .tbss
	headerCount int    // the number of program headers that there is room for
	moved       []*group
}

type extent struct{ addr, load, size, align uint64 }

// spareRounds is how many rounds are allowed beyond one for each link of a possible chain of forward references.
const (
	spareRounds = 16
	maxRounds   = 1000
)

// Assign gives out addresses, segments and file offsets. Faults that other sizes might cure are left to Check.
func (l *Layout) Assign() error {
	for i := range l.groups {
		l.groups[i].measured = false
	}
	hasRelro := l.wantsRelro()
	limit := min(spareRounds+len(l.symbols)+len(l.sections), maxRounds)
	for round := 0; ; round++ {
		// Measuring disturbs the values that forward references read, so the last round must be without it.
		measures := round == 0 || l.data.stale && round < spareRounds/2
		if measures {
			l.data = dataSegment{hasRelro: hasRelro}
		}
		l.run()
		if measures && l.placeDataSegment() {
			l.run()
		}
		if l.relocatable && !l.recalls && !l.followLinks() {
			l.publish(nil) // one run is enough, and a partial link may have 100,000 sections
			return nil
		}
		unsettled := l.takeStock()
		plans := l.planSegments()
		// Less room for headers can mean more segments, so in the end the room may only grow.
		count := len(plans) + len(l.Extra)
		resized := count > l.headerCount || count < l.headerCount && round < spareRounds/2
		if resized {
			l.headerCount = count
		}
		if reordered := l.followLinks(); unsettled == nil && !resized && !reordered && !measures {
			l.publish(plans)
			return nil
		}
		if round >= limit && unsettled != nil {
			return unsettled()
		} else if round > 2*limit {
			return errUnsettled
		}
	}
}

// publish makes the results of the last run known to the linker.
func (l *Layout) publish(plans []plan) {
	l.flush()
	l.publishSymbols()
	l.publishData()
	l.assignOffsets(plans)
}

// takeStock compares this round with the last. If they differ, it returns a function that says where.
func (l *Layout) takeStock() (unsettled func() error) {
	var section *section
	var symbol *symbolState
	for s := range l.inOrder {
		if now := (extent{s.Addr, s.Load, s.Size, s.Align}); now != s.settled {
			l.data.stale = l.data.stale || l.data.started && (now.size != s.settled.size || now.align != s.settled.align)
			s.settled, section = now, cmp.Or(section, s)
		}
	}
	for i := range l.symbols {
		if s := &l.symbols[i]; s.value.address() != s.settled {
			s.settled, symbol = s.value.address(), cmp.Or(symbol, s)
		}
	}
	switch {
	case section != nil:
		return func() error {
			return section.errorf("the address or size of %s never settles: it depends on itself", section.Name)
		}
	case symbol != nil:
		return func() error {
			return symbol.last.At.Errorf("the value of %s never settles: it depends on itself", symbol.last.Name)
		}
	}
	return nil
}

// run goes through the script once.
func (l *Layout) run() {
	l.passes++
	l.dot, l.tbssEnd, l.faults = 0, 0, l.faults[:0]
	l.resetRegions()
	for at := l.steps.next; at != &l.steps; at = at.next {
		if at.section != nil {
			l.runSection(at.section)
		} else {
			l.runOutside(&at.statement)
		}
	}
}

// runOutside runs a statement that is not in an output section, or is in /DISCARD/.
func (l *Layout) runOutside(st *statement) {
	switch s := st.Statement.(type) {
	case *script.Assertion:
		l.evaluate(s.Check)
	case *script.Assignment:
		if st.index < 0 {
			l.dot = l.evaluate(s.Value).address()
			st.value = l.dot
		} else {
			st.value = l.assign(s, st.index)
		}
		l.anywhere.next = l.dot
	}
}

// power returns the value of an alignment, rounded up to a power of two, or 0 if there is none.
func (l *Layout) power(e *script.Expr) uint64 {
	if e == nil {
		return 0
	}
	return 1 << min(bits.Len64(max(l.constant(e), 1)-1), 63)
}

// span returns how many addresses the section takes from those after it.
func (s *section) span() uint64 {
	if s.traits.overlaid() {
		return 0
	}
	return s.Size
}

func (l *Layout) alignment(s *section) uint64 {
	align := max(s.minAlign, 1)
	for g := range l.groupsOf(s) {
		align = max(align, 1<<g.align)
	}
	return align
}

func (l *Layout) runSection(s *section) {
	if s.disabled {
		if s.Name == script.Discard {
			for i := range s.body {
				l.runOutside(&s.body[i])
			}
		}
		return
	}
	dot, r := l.dot, l.regionOf(s)
	ownAlign, subAlign := l.power(s.desc.Align), l.power(s.desc.SubAlign)
	s.minAlign = ownAlign
	if s.hasInput {
		s.minAlign = max(ownAlign, subAlign)
	}
	s.Align = l.alignment(s)
	if s == l.firstTLS { // each thread's copy is aligned as a whole
		for _, out := range l.Outputs {
			if other := l.sections[out.ID]; other.traits.has(threadLocal) {
				s.Align = max(s.Align, l.alignment(other))
			}
		}
	}
	start, align, aside := r.next, s.Align, false
	switch {
	case l.relocatable:
		start = 0
	case s.addr != nil:
		start, align = l.constant(s.addr), max(ownAlign, 1)
	case s.traits.overlaid():
		start = max(start, l.tbssEnd)
	case !s.traits.has(allocated) && s.hasInput && (s.desc == &plainSection || isDebug(s.Name)):
		start, aside = 0, true // offsets in it count from its start
	}
	s.Addr = mem.AlignUp(start, align)
	l.runBody(s, subAlign)
	l.dot = dot
	if l.relocatable {
		return
	}
	l.setLoadAddress(s, r, align, ownAlign, s.Addr-start)
	if !s.counts || aside {
		return
	}
	l.dot = s.Addr + s.span()
	if s.traits.overlaid() {
		if l.tbssEnd != 0 && s.addr == nil {
			l.dot = r.next
		}
		l.tbssEnd = s.Addr + s.Size
	} else if s.kept {
		l.tbssEnd = 0
	}
	if s.desc.DotAfter != nil {
		l.dot = l.constant(s.desc.DotAfter)
	}
	if s.traits.has(allocated) {
		r.use(s, l.dot)
		if load := s.loadRegion; load != nil && load != r && (s.traits.has(loaded) || s.desc.AlignWithInput) {
			load.use(s, s.Load+s.span())
		}
	}
}

// setLoadAddress decides where a section is loaded. Its address was aligned to align, at the cost of padding.
func (l *Layout) setLoadAddress(s *section, r *region, align, ownAlign, padding uint64) {
	s.Load = s.Addr
	switch last := r.last; {
	case s.desc.Load != nil:
		s.Load = l.constant(s.desc.Load)
	case s.loadRegion != nil && s.desc.AlignWithInput:
		s.Load = s.loadRegion.next + padding
	case s.loadRegion == r:
		s.Load = alignUp(r.next, align)
	case s.loadRegion != nil:
		s.Load = alignUp(s.loadRegion.next, ownAlign)
	case last == nil || !s.traits.has(allocated):
	case s.Size != 0 && s.Addr < last.Addr && s.Addr+s.Size <= last.Addr: // it starts afresh, further down
	case s.desc.Kind == script.LaterOverlay:
		s.Load = alignUp(last.Load+last.Size, align)
	default:
		s.Load = alignUp(s.Addr+last.Load-last.Addr, align)
	}
	matters := s.Size != 0 || r.last == nil && s.Addr != s.Load || r.last != nil && s.Addr >= r.last.Addr
	takesSpace := s.traits.has(allocated) && !s.traits.overlaid()
	if s.loadRegion == nil && (takesSpace && matters || s.desc.Kind == script.FirstOverlay) {
		r.last = s
	}
}

func (l *Layout) runBody(s *section, subAlign uint64) {
	l.current, l.dot = s, s.Addr
	for i := range s.body {
		st := &s.body[i]
		st.start = l.dot
		switch desc := st.Statement.(type) {
		case *script.InputSections:
			if g := &l.groups[st.index]; len(g.members) > 0 {
				l.moveGroup(g, subAlign)
			}
		case *script.Assertion:
			l.evaluate(desc.Check)
		case *script.Data:
			if desc.Value != nil {
				st.value = l.constant(desc.Value)
			}
			l.dot += uint64(desc.Size)
		case *script.Fill:
			if desc.Value != nil {
				st.value = l.constant(desc.Value)
			}
		case *script.Assignment:
			if st.index >= 0 {
				st.value = l.assign(desc, st.index)
				break
			} else if s.kept {
				l.moveDot(s, desc)
			}
			st.value = l.dot
		}
		st.end = l.dot
	}
	l.current, s.Size = nil, l.dot-s.Addr
}

// moveDot runs an assignment to the location counter in a section.
func (l *Layout) moveDot(s *section, a *script.Assignment) {
	v := l.evaluate(a.Value)
	if v.isNumber {
		v.base = s
	}
	switch to := v.address(); {
	case to < l.dot:
		l.faults = append(l.faults, a.At.Errorf("cannot move the location counter backwards, from %#x to %#x", l.dot, to))
	case to > l.dot:
		l.dot = to
		if !s.traits.has(allocated) && s.desc.Kind != script.NoAlloc && (!s.hasInput || s.desc.Kind == script.NoLoad) {
			s.traits |= allocated // it reserves memory, such as a stack
			s.publishTraits()
			s.settled = extent{}
		}
	}
}

// moveGroup puts a group at the location counter.
func (l *Layout) moveGroup(g *group, subAlign uint64) {
	align := cmp.Or(subAlign, 1<<g.align)
	if !g.measured || subAlign != g.subAlign || (l.dot-g.start)&(align-1) != 0 {
		g.start, g.subAlign = l.dot, subAlign
		l.walk(g)
	} else if l.dot != g.start {
		if g.start == g.written {
			l.moved = append(l.moved, g)
		}
		g.start = l.dot
	}
	l.dot += g.size
}

// walk gives addresses to the members of a group.
func (l *Layout) walk(g *group) {
	inputs, dot, most := l.inputs, g.start, uint8(0)
	for _, id := range g.members {
		in := &inputs[id]
		mask := uint64(1)<<(in.Align&63) - 1
		if g.subAlign != 0 {
			mask = g.subAlign - 1
		}
		in.Addr = (dot + mask) &^ mask
		dot, most = in.Addr+in.Size, max(most, in.Align&63)
	}
	g.size, g.align, g.written, g.measured = dot-g.start, most, g.start, true
}

// flush brings the addresses of all input sections up to date.
func (l *Layout) flush() {
	for _, g := range l.moved {
		if g.start != g.written {
			l.walk(g)
		}
	}
	l.moved = l.moved[:0]
}

// publishData lists the bytes that the scripts put into each section.
func (l *Layout) publishData() {
	for _, s := range l.sections[1:] {
		s.Data = s.Data[:0]
		if !s.kept || s.desc == &plainSection || !s.traits.has(hasBytes) {
			continue
		}
		fill := l.sectionFill(s)
		add := func(start, end uint64, pattern []byte) {
			if end > start && pattern != nil {
				s.Data = append(s.Data, Data{Offset: start - s.Addr, Size: end - start, Pattern: pattern})
			}
		}
		for i := range s.body {
			st := &s.body[i]
			switch desc := st.Statement.(type) {
			case *script.Fill:
				fill = fillBytes(desc, st.value)
			case *script.Data:
				if desc.Value == nil {
					add(st.start, st.end, []byte(desc.Text))
				} else {
					add(st.start, st.end, binary.LittleEndian.AppendUint64(nil, st.value)[:desc.Size])
				}
			case *script.Assignment:
				add(st.start, st.end, fill)
			case *script.InputSections:
				if fill != nil {
					end := st.start
					for _, id := range l.groups[st.index].members {
						in := &l.inputs[id]
						add(end, in.Addr, fill)
						end = in.Addr + in.Size
					}
				}
			}
		}
	}
}

// sectionFill returns the pattern for the gaps of a section, up to its first FILL, or nil.
func (l *Layout) sectionFill(s *section) []byte {
	switch f := s.desc.Fill; {
	case f == nil:
		return nil
	case f.Value == nil:
		return f.Bytes
	default:
		return fillBytes(f, l.constant(f.Value))
	}
}

func fillBytes(f *script.Fill, value uint64) []byte {
	if f.Value == nil {
		return f.Bytes
	}
	return binary.BigEndian.AppendUint32(nil, uint32(value))
}
