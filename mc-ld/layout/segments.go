package layout

import (
	"cmp"
	"debug/elf"
	"slices"

	"mc/lib/elffile"
	"mc/lib/target"
	"mc/mc-ld/script"
)

// plan is a segment before it has a place in the file.
type plan struct {
	typ                        elf.ProgType
	flags                      elf.ProgFlag
	addr, load                 uint64 // addr is only for a segment without sections
	hasFlags, hasLoad          bool   // PHDRS gives them
	fileHeader, programHeaders bool
	sections                   []*section
}

func (l *Layout) paged() bool { return !l.cfg.OMagic && !l.cfg.NMagic }

func (l *Layout) maxPageSize() uint64 { return cmp.Or(l.cfg.MaxPageSize, l.arch.MaxPageSize) }

func (l *Layout) encoder() elffile.Encoder { return elffile.Encoder{Is64: l.arch.Is64} }

func (l *Layout) headerSize() uint64 {
	return uint64(l.encoder().HeaderSize() + l.headerCount*l.encoder().SegmentSize())
}

// byLoadAddress is the order of sections in a segment.
func byLoadAddress(a, b *section) int {
	if c := cmp.Or(cmp.Compare(a.Load, b.Load), cmp.Compare(a.Addr, b.Addr)); c != 0 {
		return c
	}
	rank := func(s *section) int { // those that take nothing come first
		if s.span() == 0 {
			return 0
		} else if s.traits.has(hasBytes) {
			return 1
		}
		return 2
	}
	return rank(a) - rank(b)
}

// planSegments decides which segments there are, and the sections in each.
func (l *Layout) planSegments() []plan {
	if l.relocatable {
		return nil
	} else if l.userSegments != nil {
		return l.planNamedSegments()
	}
	sections := make([]*section, 0, len(l.Outputs))
	for _, out := range l.Outputs {
		if s := l.sections[out.ID]; s.traits.has(allocated) {
			sections = append(sections, s)
		}
	}
	plans := make([]plan, 0, 16)
	single := func(typ elf.ProgType, is func(*section) bool) {
		if i := slices.IndexFunc(sections, func(s *section) bool { return is(s) && s.traits.has(loaded) && s.Size > 0 }); i >= 0 {
			plans = append(plans, plan{typ: typ, sections: sections[i : i+1]})
		}
	}
	named := func(name string) func(*section) bool { return func(s *section) bool { return s.Name == name } }

	single(elf.PT_INTERP, named(".interp"))
	if len(plans) > 0 {
		plans = slices.Insert(plans, 0, plan{typ: elf.PT_PHDR, programHeaders: true})
	}
	plans = l.planLoads(plans, sections)
	single(elf.PT_DYNAMIC, func(s *section) bool { return s.Type == elf.SHT_DYNAMIC })
	for i := 0; i < len(sections); i++ {
		if first := i; sections[i].Type == elf.SHT_NOTE {
			for i+1 < len(sections) && continuesNotes(sections[i], sections[i+1]) {
				i++
			}
			plans = append(plans, plan{typ: elf.PT_NOTE, sections: sections[first : i+1]})
		}
	}
	if first := slices.Index(sections, l.firstTLS); first >= 0 {
		end := first
		for end < len(sections) && sections[end].traits.has(threadLocal) {
			end++
		}
		plans = append(plans, plan{typ: elf.PT_TLS, sections: sections[first:end], flags: elf.PF_R, hasFlags: true})
	}
	single(elf.PT_GNU_PROPERTY, named(".note.gnu.property"))
	single(elf.PT_GNU_EH_FRAME, named(".eh_frame_hdr"))
	if l.arch.ID == target.ARM {
		single(elf.PT_ARM_EXIDX, func(s *section) bool { return s.Type == elffile.SectionARMExidx })
	}
	if !l.NoStackSegment {
		plans = append(plans, plan{typ: elf.PT_GNU_STACK})
	}
	startsRelro := func(p plan) bool {
		return p.typ == elf.PT_LOAD && len(p.sections) > 0 && p.sections[0].Addr >= l.data.base && p.sections[0].Addr < l.data.relroEnd
	}
	if l.data.hasRelro && slices.ContainsFunc(plans, startsRelro) {
		plans = append(plans, plan{typ: elf.PT_GNU_RELRO})
	}
	return plans
}

func continuesNotes(last, next *section) bool {
	return next.Type == elf.SHT_NOTE && next.Align == last.Align && next.Load == alignUp(last.Load+last.Size, last.Align)
}

// planLoads adds the PT_LOAD segments to plans, which has the PT_PHDR if there is one.
func (l *Layout) planLoads(plans []plan, sections []*section) []plan {
	if len(sections) == 0 {
		return plans
	}
	if !slices.IsSortedFunc(sections, byLoadAddress) {
		sections = slices.Clone(sections)
		slices.SortStableFunc(sections, byLoadAddress)
	}
	page, size, first := l.maxPageSize(), l.headerSize(), sections[0]
	separateCode := l.cfg.SeparateCode.Or(l.arch.SeparateCode)
	// The headers are loaded if they are wanted, or if they fit in the first page anyway.
	headers := l.sizeOfHeaders || len(plans) > 0 || first.Load%page >= size%page
	headers = headers && l.paged() && min(first.Load, first.Addr) >= size
	if room := alignUp(size, page); headers && separateCode && first.traits.has(code) && first.Load >= room {
		// They are not code, so they get a segment of their own. As in GNU ld, it loads below the page of the code.
		plans = append(plans, plan{
			typ: elf.PT_LOAD, fileHeader: true, programHeaders: true,
			addr: (first.Addr - size) &^ (page - 1), load: first.Load&^(page-1) - room, hasLoad: true,
		})
		headers = false
	}
	if !headers && len(plans) > 0 && !plans[len(plans)-1].fileHeader {
		plans = plans[1:] // a PT_PHDR must be loaded
	}
	start, has := 0, first.traits^readOnly // has tells of any code, and of anything writable
	for i := 1; i <= len(sections); i++ {
		if i < len(sections) && !l.startsSegment(sections[i-1], sections[i], has, separateCode) {
			has |= sections[i].traits ^ readOnly
			continue
		}
		if members := sections[start:i]; headers || slices.ContainsFunc(members, func(s *section) bool { return !s.traits.overlaid() }) {
			plans = append(plans, plan{typ: elf.PT_LOAD, sections: members, fileHeader: headers, programHeaders: headers})
		}
		start, headers = i, false
		if i < len(sections) {
			has = sections[i].traits ^ readOnly
		}
	}
	return plans
}

// startsSegment reports whether s cannot join the segment that ends with last.
func (l *Layout) startsSegment(last, s *section, has traits, separateCode bool) bool {
	page, end := l.maxPageSize(), last.Load+last.span()
	const takesFile = hasBytes | threadLocal
	switch {
	case last.Load-last.Addr != s.Load-s.Addr || s.Load < end || end < last.Load:
		return true
	case l.regionOf(last) != l.regionOf(s): // what lies between two regions is not ours to load
		return true
	case l.paged() && (end-1)/page == s.Load/page: // a page can be mapped only one way
		return false
	case alignUp(end, page) <= s.Load && s.Load-alignUp(end, page) >= page:
		return true
	case last.traits&takesFile == 0 && s.traits&takesFile != 0:
		return true
	case !l.paged():
		return false
	}
	writable := has.has(readOnly)
	return separateCode && has.has(code) != s.traits.has(code) || !writable && !s.traits.has(readOnly)
}

const noSegment = "NONE"

func (l *Layout) checkSegmentNames() error {
	known := map[string]bool{}
	for _, segment := range l.userSegments {
		known[segment.Name.Text] = true
	}
	for s := range l.inOrder {
		for _, name := range s.segments {
			if !known[name.Text] && name.Text != noSegment && !l.relocatable {
				return name.At.Errorf("PHDRS has no segment %s", name.Text)
			}
		}
	}
	return nil
}

// planNamedSegments follows PHDRS. A section that names no segments goes in those of the last one that did.
func (l *Layout) planNamedSegments() []plan {
	plans := make([]plan, len(l.userSegments))
	byName := make(map[string][]*plan, len(plans))
	for i, desc := range l.userSegments {
		p := plan{typ: elf.ProgType(l.constant(desc.Type)), fileHeader: desc.FileHeader, programHeaders: desc.ProgramHeaders}
		if desc.Flags != nil {
			p.flags, p.hasFlags = elf.ProgFlag(l.constant(desc.Flags)), true
		}
		if desc.Load != nil {
			p.load, p.hasLoad = l.constant(desc.Load), true
			p.addr = p.load
		}
		plans[i], byName[desc.Name.Text] = p, append(byName[desc.Name.Text], &plans[i])
	}
	var names []script.Name
	for s := range l.inOrder {
		if names = s.segments; names != nil {
			break
		}
	}
	for s := range l.inOrder {
		if s.segments != nil && !s.disabled {
			names = s.segments
		} else if !s.traits.has(allocated) || s.desc.Kind == script.NoLoad {
			continue
		}
		for _, name := range names {
			for _, p := range byName[name.Text] {
				if s.kept && s.traits.has(allocated) && (s.segments != nil || p.typ != elf.PT_INTERP) {
					p.sections = append(p.sections, s)
				}
			}
		}
	}
	for i := range plans {
		slices.SortStableFunc(plans[i].sections, byLoadAddress)
	}
	return plans
}
