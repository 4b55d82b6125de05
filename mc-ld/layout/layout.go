package layout

import (
	"cmp"
	"debug/elf"
	"fmt"
	"maps"
	"slices"

	"mc/lib/diag"
	"mc/mc-ld/arch"
	"mc/mc-ld/config"
	"mc/mc-ld/script"
)

// Options are what New needs.
type Options struct {
	Config  *config.Config
	Arch    *arch.Arch
	Scripts []*script.Script // in command-line order: -T, --defsym and implicit scripts
	Host    Host
	Flat    bool // the output is a raw image or Intel HEX, which has no headers
}

// Layout is the layout of one link.
type Layout struct {
	// Set by New.
	Symbols  []Symbol
	Uses     []string // the symbols read outside assignments to symbols, such as in ASSERT
	MayUse   []string // the symbols that are read only if DEFINED finds them
	Scripted bool     // a user's script replaced the default

	// Set by Place.
	Outputs []*Output // in section-header order, without those dropped as empty
	ByID    []*Output

	// Set by the linker before Assign.
	ExecStack      bool
	NoStackSegment bool         // leave PT_GNU_STACK out
	Extra          []elf.Prog64 // further program headers

	// Set by Assign.
	Segments     []elf.Prog64 // they follow the ELF header in the file
	FileEnd      uint64       // of the allocated sections
	HeaderAddr   uint64
	HeaderLoaded bool

	cfg         *config.Config
	arch        *arch.Arch
	host        Host
	relocatable bool
	flat        bool
	saneExpr    bool

	steps    step       // the head of a circular list
	sections []*section // by ID
	byName   map[string]*namesakes
	groups   []group
	matcher
	census census

	// Room for new sections and names, which are many under -r.
	spareSections []section
	spareNames    []namesakes

	symbols      []symbolState // beside Symbols
	symbolByName map[string]int

	regions       []*region
	regionByName  map[string]*region
	anywhere      region // for sections in no region
	userSegments  []script.Segment
	sizeOfHeaders bool // a script leaves room for the headers

	inputs []Section
	plans  []plan // beside Segments
	pass
}

// step is a statement outside output sections, or an output section. They form a list, which orphans join.
type step struct {
	prev, next *step
	statement
	section *section
}

// statement is a statement of a script with what it refers to looked up.
type statement struct {
	script.Statement
	index      int    // of the symbol of an assignment, or -1 for the location counter; or of the group of inputs
	start, end uint64 // the addresses that it covered in the last pass, in an output section
	value      uint64 // of data, a fill or an assignment
}

func (s *step) insertAfter(prev *step) {
	s.prev, s.next = prev, prev.next
	prev.next.prev, prev.next = s, s
}

// movesDot reports whether the statement assigns to the location counter.
func (s *statement) movesDot() bool {
	_, ok := s.Statement.(*script.Assignment)
	return ok && s.index < 0
}

// section is an output section, whether or not it reaches the output.
type section struct {
	Output
	step     step
	desc     *script.OutputSection
	body     []statement
	addr     *script.Expr
	segments []script.Name
	namesake *section // the next section of the same name

	region, loadRegion *region // as the script names them, or nil

	traits   traits
	disabled bool // /DISCARD/, or its ONLY_IF does not hold
	used     bool // it has inputs, data or assignments
	hasInput bool
	kept     bool     // it is in Outputs
	counts   bool     // it is kept, or it defines a symbol: it moves the location counter
	near     *section // the kept section that owns its symbols, or nil

	minAlign uint64
	settled  extent // after the last round
}

// group is the input sections that one statement takes, or a set of orphans.
type group struct {
	desc    *script.InputSections // nil for orphans
	section *section
	rules   []rule
	summary
	members []SectionID

	// The members lie from start to start+size. Their Addr is as if they started at written.
	start, size, written uint64
	measured             bool
	subAlign             uint64
}

// New reads the scripts, and the default script unless one of them replaces it.
func New(opts Options) (*Layout, error) {
	l := &Layout{
		cfg: opts.Config, arch: opts.Arch, host: opts.Host, flat: opts.Flat, relocatable: opts.Config.Kind == config.Relocatable,
		sections: make([]*section, 1, 64), byName: make(map[string]*namesakes, 56), symbolByName: make(map[string]int, 24),
	}
	l.steps.prev, l.steps.next = &l.steps, &l.steps
	scripts := opts.Scripts
	l.Scripted = slices.ContainsFunc(scripts, func(s *script.Script) bool {
		return s.Explicit && !s.HasInsert && (s.HasSections || s.Regions != nil || s.Segments != nil)
	})
	if !l.Scripted {
		builtIn, err := script.Parse(diag.NewSource("the default script", DefaultScript(l.cfg, l.arch)), nil)
		if err != nil {
			return nil, err
		}
		scripts = append(slices.Clip(scripts), builtIn)
	}
	if l.flat {
		scripts = slices.Insert(slices.Clip(scripts), 0, withoutELFNotes())
	}
	if err := l.addRegions(scripts); err != nil {
		return nil, err
	}
	l.reserve(scripts)
	var moves []move
	for _, s := range scripts {
		l.saneExpr = l.saneExpr || s.SaneExpr
		l.userSegments = append(l.userSegments, s.Segments...)
		for _, segment := range s.Segments {
			l.noteUses(&l.Uses, segment.Type, segment.Load, segment.Flags)
		}
		before := l.steps.prev
		for _, st := range s.Statements {
			switch st := st.(type) {
			case *script.OutputSection:
				if err := l.addSection(st); err != nil {
					return nil, err
				}
			case *script.Insert:
				moves = append(moves, move{st, before.next, l.steps.prev, before == l.steps.prev})
				before = l.steps.prev
			default:
				(&step{statement: l.compile(st, nil)}).insertAfter(l.steps.prev)
			}
		}
	}
	l.applySectionStarts()
	l.judgeSymbols()
	l.buildMatcher()
	for _, m := range moves {
		if err := l.insert(m); err != nil {
			return nil, err
		}
	}
	return l, l.checkSegmentNames()
}

// withoutELFNotes returns a script that discards the notes that mean something only to a reader of ELF files.
func withoutELFNotes() *script.Script {
	notes := &script.InputSections{File: "*", Patterns: []script.SectionPattern{{Name: ".note.gnu.property"}, {Name: ".note.gnu.build-id"}}}
	return &script.Script{Statements: []script.Statement{
		&script.OutputSection{Name: script.Name{Text: script.Discard}, Body: []script.Statement{notes}},
	}}
}

// reserve sizes the slices that would otherwise grow by steps, which a small link would notice.
func (l *Layout) reserve(scripts []*script.Script) {
	groups, patterns := 0, 0
	for _, s := range scripts {
		for in := range s.InputSections {
			groups, patterns = groups+1, patterns+len(in.Patterns)
		}
	}
	const orphans, symbols = 16, 24
	l.groups, l.rules = make([]group, 1, groups+orphans), make([]rule, firstRule, patterns+orphans)
	l.Symbols, l.symbols = make([]Symbol, 0, symbols), make([]symbolState, 0, symbols)
}

// take returns the first of the spare items, or a new one if there is none.
func take[T any](spare *[]T) (item *T) {
	if len(*spare) == 0 {
		return new(T)
	}
	item, *spare = &(*spare)[0], (*spare)[1:]
	return item
}

// newSection returns a section that is not yet among the steps.
func (l *Layout) newSection(name string, desc *script.OutputSection) *section {
	s := take(&l.spareSections)
	s.ID, s.Name, s.step.section = uint32(len(l.sections)), name, s
	s.desc, s.addr, s.segments = desc, desc.Addr, desc.Segments
	l.sections = append(l.sections, s)
	return s
}

// namesakes is what expressions and orphans can find by one name.
type namesakes struct {
	first, last *section
	orphans     *orphanSet
}

// namesakesOf returns the entry for a name, which may be new.
func (l *Layout) namesakesOf(name string) *namesakes {
	n := l.byName[name]
	if n == nil {
		n = take(&l.spareNames)
		l.byName[name] = n
	}
	return n
}

func (n *namesakes) add(s *section) {
	if n.first == nil {
		n.first = s
	} else {
		n.last.namesake = s
	}
	n.last = s
}

// firstNamed returns the first section of the name, or nil.
func (l *Layout) firstNamed(name string) *section {
	if n := l.byName[name]; n != nil {
		return n.first
	}
	return nil
}

// find returns the first enabled section of the name, or nil.
func (l *Layout) find(name string) *section {
	s := l.firstNamed(name)
	for s != nil && s.disabled && s.namesake != nil {
		s = s.namesake
	}
	return s
}

func (l *Layout) addSection(desc *script.OutputSection) (err error) {
	s := l.newSection(desc.Name.Text, desc)
	s.step.insertAfter(l.steps.prev)
	l.namesakesOf(s.Name).add(s)
	s.disabled = s.Name == script.Discard
	l.noteUses(&l.Uses, desc.Addr, desc.Load, desc.Align, desc.SubAlign, desc.Type)
	if desc.Fill != nil {
		l.noteUses(&l.Uses, desc.Fill.Value)
	}
	s.body = make([]statement, len(desc.Body))
	for i, st := range desc.Body {
		s.body[i] = l.compile(st, s)
	}
	if s.region, err = l.namedRegion(desc.Region); err != nil {
		return err
	}
	s.loadRegion, err = l.namedRegion(desc.LoadRegion)
	if s.region == nil && s.addr == nil {
		s.region = s.loadRegion
	}
	return err
}

// compile prepares a statement in the given section, or outside any.
func (l *Layout) compile(st script.Statement, in *section) statement {
	compiled := statement{Statement: st}
	switch st := st.(type) {
	case *script.Assignment:
		compiled.index = l.addAssignment(st, in != nil)
	case *script.Assertion:
		l.noteUses(&l.Uses, st.Check)
	case *script.Data:
		l.noteUses(&l.Uses, st.Value)
	case *script.Fill:
		l.noteUses(&l.Uses, st.Value)
	case *script.InputSections:
		compiled.index = l.addGroup(st, in)
	}
	return compiled
}

// applySectionStarts gives sections the addresses of --section-start. One that no script mentions comes last,
// so that no other follows it to its address.
func (l *Layout) applySectionStarts() {
	starts := l.cfg.SectionStarts
	if len(starts) == 0 {
		return
	}
	for _, name := range slices.SortedFunc(maps.Keys(starts), func(a, b string) int {
		return cmp.Or(cmp.Compare(starts[a], starts[b]), cmp.Compare(a, b))
	}) {
		named := l.namesakesOf(name)
		if named.first == nil {
			s := l.newSection(name, &plainSection)
			s.step.insertAfter(l.steps.prev)
			named.add(s)
		}
		for s := named.first; s != nil; s = s.namesake {
			s.addr = &script.Expr{Op: script.Number, Number: starts[name]}
			if s.desc.Constraint == script.Always {
				break
			}
		}
	}
}

// plainSection describes the sections that no script does.
var plainSection script.OutputSection

// move is an INSERT with the steps that it moves.
type move struct {
	*script.Insert
	first, last *step
	empty       bool
}

func (l *Layout) insert(m move) error {
	if m.empty {
		return nil
	}
	m.first.prev.next, m.last.next.prev = m.last.next, m.first.prev
	m.last.next = nil
	at := l.steps.next
	for at != &l.steps && (at.section == nil || at.section.Name != m.Section.Text) {
		at = at.next
	}
	if at == &l.steps {
		return m.Section.At.Errorf("there is no output section %s to insert next to", m.Section.Text)
	}
	if m.Before {
		at = l.previousSection(at)
	}
	at = l.spotAfter(at)
	for s := m.first; s != nil; {
		next := s.next
		s.insertAfter(at)
		at, s = s, next
	}
	return nil
}

// previousSection returns the last step before at that is a section, or the head of the list.
func (l *Layout) previousSection(at *step) *step {
	for at = at.prev; at != &l.steps && at.section == nil; {
		at = at.prev
	}
	return at
}

// inOrder yields the sections in the order of their steps.
func (l *Layout) inOrder(yield func(*section) bool) {
	for s := l.steps.next; s != &l.steps; s = s.next {
		if s.section != nil && !yield(s.section) {
			return
		}
	}
}

// backwards is inOrder from the end.
func (l *Layout) backwards(yield func(*section) bool) {
	for s := l.steps.prev; s != &l.steps; s = s.prev {
		if s.section != nil && !yield(s.section) {
			return
		}
	}
}

// errorf returns an error at the section's place in its script, if it has one.
func (s *section) errorf(format string, args ...any) error {
	if at := s.desc.Name.At; at.Source != nil {
		return at.Errorf(format, args...)
	}
	return fmt.Errorf(format, args...)
}

// describe names an input section as "file:(name)".
func (l *Layout) describe(id SectionID) string {
	path, member := l.host.SectionFile(id)
	if member != "" {
		path += "(" + member + ")"
	}
	return cmp.Or(path, "<linker>") + ":(" + l.host.SectionName(id) + ")"
}
