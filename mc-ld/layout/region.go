package layout

import (
	"cmp"
	"fmt"
	"io"

	"mc/mc-ld/script"
)

// region is a memory region.
type region struct {
	desc           *script.Region // nil for Layout.anywhere
	origin, length uint64

	next     uint64   // the first free address
	last     *section // the section whose distance from its load address the next one inherits
	overflow *section // the first that does not fit
	excess   uint64
}

func (l *Layout) addRegions(scripts []*script.Script) error {
	define := func(name script.Name, r *region) error {
		if l.regionByName[name.Text] != nil {
			return name.At.Errorf("memory region %s is defined twice", name.Text)
		} else if l.regionByName == nil {
			l.regionByName = map[string]*region{}
		}
		l.regionByName[name.Text] = r
		return nil
	}
	for _, s := range scripts {
		for i := range s.Regions {
			r := &region{desc: &s.Regions[i]}
			l.regions = append(l.regions, r)
			l.noteUses(&l.Uses, r.desc.Origin, r.desc.Length)
			if err := define(r.desc.Name, r); err != nil {
				return err
			}
		}
	}
	for _, s := range scripts {
		for _, alias := range s.RegionAliases {
			r, err := l.namedRegion(alias.Region)
			if err == nil {
				err = define(alias.Alias, r)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// namedRegion returns nil for no name.
func (l *Layout) namedRegion(name script.Name) (*region, error) {
	r := l.regionByName[name.Text]
	if r == nil && name.At.Source != nil {
		return nil, name.At.Errorf("there is no memory region %s", name.Text)
	}
	return r, nil
}

// inheritLoadRegions lets a section that says nothing of its address load where the one before it in its region does.
func (l *Layout) inheritLoadRegions() {
	if l.regions == nil {
		return
	}
	var prev *section
	for s := range l.inOrder {
		if prev != nil && s.loadRegion == nil && s.desc.Load == nil && s.addr == nil && s.region == prev.region {
			s.loadRegion = prev.loadRegion
		}
		prev = s
	}
}

func (l *Layout) resetRegions() {
	l.anywhere = region{}
	l.inMemory = true
	for _, r := range l.regions {
		origin, length := l.constant(r.desc.Origin), l.constant(r.desc.Length)
		*r = region{desc: r.desc, origin: origin, length: length, next: origin}
	}
	l.inMemory = false
}

// regionOf returns the region that a section runs in: the one it names, or the first whose attributes attract it.
func (l *Layout) regionOf(s *section) *region {
	if s.region != nil {
		return s.region
	}
	if s.addr != nil || !s.traits.has(allocated) {
		return &l.anywhere
	}
	has := script.Allocated
	add := func(a script.Attributes, holds bool) {
		if holds {
			has |= a
		}
	}
	add(script.ReadOnly, s.traits.has(readOnly))
	add(script.Writable, s.traits.has(data) || s.traits&(readOnly|code) == 0) // to GNU ld, "w" means data of any sort
	add(script.Executable, s.traits.has(code))
	add(script.Initialized, s.traits.has(loaded))
	for _, r := range l.regions {
		if r.desc.Accept&has != 0 && r.desc.Reject&has == 0 {
			return r
		}
	}
	return &l.anywhere
}

// use records that a section takes the region up to end.
func (r *region) use(s *section, end uint64) {
	r.next = end
	if used := end - r.origin; r.desc != nil && used > r.length {
		if r.overflow == nil {
			r.overflow = s
		}
		if end >= r.origin {
			r.excess = max(r.excess, used-r.length)
		}
	}
}

// spill implements --enable-non-contiguous-regions. It finds the first statement with inputs that overflow their region
// and that a later statement matches too, gives them and those after them to that one, which keeps their order,
// and reports whether there were any.
func (l *Layout) spill() (spilled bool) {
	for i := range l.groups {
		l.groups[i].measured = false
	}
	l.estimating = true
	l.run()
	l.run() // with the symbols that MEMORY reads
	l.estimating = false
	for s := range l.inOrder {
		r := l.regionOf(s)
		if r.overflow == nil || !s.kept {
			continue
		}
		for g := range l.groupsOf(s) {
			dot := g.start
			for _, id := range g.members {
				in := &l.inputs[id]
				end := alignUp(dot, cmp.Or(g.subAlign, 1<<in.Align)) + in.Size
				if (spilled || end-r.origin > r.length) && g.desc != nil {
					after := g.rules[len(g.rules)-1].result&^keptRule - firstRule + 1
					if next := l.rematch(id, int(after)); next&^keptRule != noRule && !l.Discards(next) {
						in.Rule, spilled = next, true
						continue
					}
				}
				dot = end
			}
			if spilled {
				return true
			}
		}
	}
	return false
}

// printMemoryUsage writes the table of --print-memory-usage, which build tools parse.
func (l *Layout) printMemoryUsage(w io.Writer) {
	size := func(n uint64) string {
		for i, unit := range [...]string{"GB", "MB", "KB"} {
			if shift := 30 - 10*i; n&(1<<shift-1) == 0 {
				return fmt.Sprintf("%10d %s", n>>shift, unit)
			}
		}
		return fmt.Sprintf(" %10d B", n)
	}
	fmt.Fprintln(w, "Memory region         Used Size  Region Size  %age Used")
	for _, r := range l.regions {
		used := r.next - r.origin
		fmt.Fprintf(w, "%16s: %s%s", r.desc.Name.Text, size(used), size(r.length))
		if r.length != 0 {
			fmt.Fprintf(w, "    %6.2f%%", float64(used)*100/float64(r.length))
		}
		fmt.Fprintln(w)
	}
}
