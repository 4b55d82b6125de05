package layout

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"mc/mc-ld/script"
)

var errUnsettled = errors.New("the order of sections and the number of segments never settle")

// Check reports what is wrong with the last Assign, and prints the table of --print-memory-usage.
func (l *Layout) Check() error {
	if l.cfg.PrintMemoryUsage {
		l.printMemoryUsage(l.cfg.Stdout)
	}
	errs := slices.Clone(l.faults)
	if l.relocatable {
		return errors.Join(errs...)
	}
	sections := make([]*section, 0, len(l.Outputs))
	for _, out := range l.Outputs {
		if s := l.sections[out.ID]; s.traits.has(allocated) {
			sections = append(sections, s)
		}
	}
	errs = append(errs, l.checkTLS(sections))
	sections = slices.DeleteFunc(sections, func(s *section) bool { return s.span() == 0 })
	errs = append(errs, l.checkAddressSpace(sections))
	if !l.cfg.NoCheckSections {
		misfits := l.checkRegions(sections)
		errs = append(errs, misfits...)
		if len(misfits) == 0 { // an overflow is often an overlap too
			errs = append(errs, checkOverlaps(sections)...)
		}
	}
	l.warnOfSegments(sections)
	return errors.Join(append(errs, l.checkPermissions(sections))...)
}

func (l *Layout) checkTLS(sections []*section) error {
	var last, between *section
	for _, s := range sections {
		switch {
		case !s.traits.has(threadLocal):
			if last != nil {
				between = cmp.Or(between, s)
			}
		case between != nil && l.userSegments == nil:
			return s.errorf("thread-local sections must be adjacent, but %s lies between %s and %s", between.Name, last.Name, s.Name)
		default:
			last = s
		}
	}
	return nil
}

func (l *Layout) checkAddressSpace(sections []*section) error {
	top := uint64(math.MaxUint64)
	if !l.arch.Is64 {
		top = math.MaxUint32
	}
	for _, s := range sections {
		// A load address is often worked out modulo the address space.
		for _, start := range [...]uint64{s.Addr, s.Load & top} {
			if start > top || s.Size-1 > top-start {
				return s.errorf("%s, with %#x bytes at %#x, runs past the end of the address space", s.Name, s.Size, start)
			}
		}
	}
	size := l.FileEnd
	for _, p := range l.Segments {
		size = max(size, p.Filesz) // FileEnd may have wrapped round
	}
	if size > min(top, maxFileSize) {
		return fmt.Errorf("the output would be %d bytes long: are sections far apart in one segment?", size)
	}
	return nil
}

// maxFileSize is far more than any real output, and leaves offsets no way to overflow.
const maxFileSize = 1 << 40

func (l *Layout) checkRegions(sections []*section) (errs []error) {
	for _, s := range sections {
		if len(l.regions) > 0 && s.addr == nil && l.regionOf(s) == &l.anywhere {
			errs = append(errs, s.errorf("no memory region is given for %s, and none has attributes that fit it", s.Name))
		}
	}
	for _, r := range l.regions {
		s, name := r.overflow, r.desc.Name.Text
		switch {
		case s == nil:
		case s.addr != nil && s.region == r && s.Addr-r.origin >= r.length:
			errs = append(errs, s.errorf("address %#x of %s is not within region %s", s.Addr, s.Name, name))
		default:
			errs = append(errs, s.errorf("%s will not fit: region %s overflowed by %d bytes%s", s.Name, name, r.excess, l.largestInputs(r, sections)))
		}
	}
	return errs
}

// largestInputs describes what takes the most room in a region.
func (l *Layout) largestInputs(r *region, sections []*section) string {
	type item struct {
		size uint64
		id   SectionID
		in   *section // for room that the script reserves
	}
	var items []item
	for _, s := range sections {
		if l.regionOf(s) != r && (s.loadRegion != r || !s.traits.has(loaded)) {
			continue
		}
		for _, id := range s.Members {
			items = append(items, item{size: l.inputs[id].Size, id: id})
		}
		for i := range s.body {
			if st := &s.body[i]; st.movesDot() {
				items = append(items, item{size: st.end - st.start, in: s})
			}
		}
	}
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(b.size, a.size) })
	var parts []string
	for _, it := range items[:min(len(items), 5)] {
		if it.size > 0 && it.in != nil {
			parts = append(parts, fmt.Sprintf("%d reserved in %s", it.size, it.in.Name))
		} else if it.size > 0 {
			parts = append(parts, fmt.Sprintf("%d in %s", it.size, l.describe(it.id)))
		}
	}
	if parts == nil {
		return ""
	}
	return "; its largest inputs are " + strings.Join(parts, ", ")
}

// checkOverlaps finds sections that are loaded over each other, or that run over each other without being overlays.
func checkOverlaps(sections []*section) (errs []error) {
	check := func(what string, start func(*section) uint64, exempt func(a, b *section) bool) {
		slices.SortStableFunc(sections, func(a, b *section) int { return cmp.Compare(start(a), start(b)) })
		var last *section // the one that reaches furthest
		end := func(s *section) uint64 { return start(s) + s.Size - 1 }
		for _, s := range sections {
			if exempt(s, nil) {
				continue
			}
			if last != nil && start(s) <= end(last) && !exempt(s, last) {
				errs = append(errs, s.errorf("%s overlaps %s: their %s are [%#x, %#x] and [%#x, %#x]",
					s.Name, last.Name, what, start(s), end(s), start(last), end(last)))
			}
			if last == nil || end(s) > end(last) {
				last = s
			}
		}
	}
	check("load addresses", func(s *section) uint64 { return s.Load }, func(s, _ *section) bool { return !s.traits.has(loaded) })
	if errs == nil {
		// Scripts make overlays by hand too, by giving sections the same start.
		hasOverlays := slices.ContainsFunc(sections, func(s *section) bool { return s.desc.Kind == script.LaterOverlay })
		starts := make(map[uint64]bool, len(sections))
		for _, s := range sections {
			hasOverlays, starts[s.Addr] = hasOverlays || starts[s.Addr], true
		}
		check("addresses", func(s *section) uint64 { return s.Addr }, func(_, _ *section) bool { return hasOverlays })
	}
	return errs
}

func (l *Layout) checkPermissions(sections []*section) error {
	// Bare metal has no protection to lose, so unless asked, only what a dynamic loader maps draws this warning.
	dynamic := slices.ContainsFunc(sections, func(s *section) bool { return s.Type == elf.SHT_DYNAMIC })
	const rwx = uint32(elf.PF_R | elf.PF_W | elf.PF_X)
	isRWX := func(p elf.Prog64) bool {
		return elf.ProgType(p.Type) == elf.PT_LOAD && p.Flags&rwx == rwx && p.Memsz > 0
	}
	if l.cfg.WarnRWX.Or(dynamic && l.paged()) && slices.ContainsFunc(l.Segments, isRWX) {
		err := errors.New("the output has a LOAD segment with RWX permissions")
		if l.cfg.ErrorRWX {
			return err
		}
		l.host.Warn(err)
	}
	return nil
}

func (l *Layout) warnOfSegments(sections []*section) {
	if l.userSegments == nil {
		return
	}
	isLoaded := map[*section]bool{}
	for _, p := range l.plans {
		for _, s := range p.sections {
			isLoaded[s] = isLoaded[s] || p.typ == elf.PT_LOAD
		}
	}
	for _, s := range sections {
		if !isLoaded[s] && s.traits.has(loaded) {
			l.host.Warn(fmt.Errorf("section %s is in no loadable segment", s.Name))
		}
	}
}
