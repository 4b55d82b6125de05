package layout

import (
	"slices"
	"strings"

	"mc/mc-ld/script"
)

// symbolState is what layout keeps beside a Symbol.
type symbolState struct {
	last   *script.Assignment // the one that gives the final value
	inside bool               // last is in an output section
	judged bool

	value    value
	fromDot  bool // an absolute value that was worked out from the location counter
	assigned int  // the number of the last pass that assigned it, or 0
	settled  uint64
}

// addAssignment returns the index of the symbol that is assigned, or -1 for the location counter.
func (l *Layout) addAssignment(a *script.Assignment, inside bool) int {
	if a.Name == "." {
		l.noteUses(&l.Uses, a.Value)
		return -1
	}
	i, known := l.symbolByName[a.Name]
	if !known {
		i, l.symbolByName[a.Name] = len(l.Symbols), len(l.Symbols)
		l.Symbols, l.symbols = append(l.Symbols, Symbol{Name: a.Name, Provide: true}), append(l.symbols, symbolState{})
	} else if a.Provide {
		return i // it is defined already
	}
	s := &l.Symbols[i]
	s.Provide, s.Hidden, s.Alias = s.Provide && a.Provide, s.Hidden || a.Hidden, ""
	if a.Value.Op == script.Symbol && a.Value.Name != a.Name {
		s.Alias = a.Value.Name
	}
	l.noteUses(&s.Uses, a.Value)
	l.symbols[i].last, l.symbols[i].inside = a, inside
	return i
}

// noteUses adds the symbols that the expressions need to the list. In "DEFINED(x) ? x : 0", x is not needed.
func (l *Layout) noteUses(list *[]string, exprs ...*script.Expr) {
	for _, e := range exprs {
		l.noteUsesBut(list, e, nil)
	}
}

func (l *Layout) noteUsesBut(list *[]string, e *script.Expr, guarded []string) {
	if e == nil {
		return
	}
	switch e.Op {
	case script.SizeOfHeaders:
		l.sizeOfHeaders = true
	case script.Symbol:
		if slices.Contains(guarded, e.Name) {
			list = &l.MayUse
		}
		*list = append(*list, e.Name)
	case script.Conditional, script.LogicalAnd, script.LogicalOr:
		test := e.X
		if test.Op == script.Not {
			test = test.X
		}
		if test.Op == script.Defined {
			guarded = append(slices.Clip(guarded), test.Name)
		}
	}
	l.noteUsesBut(list, e.X, guarded)
	l.noteUsesBut(list, e.Y, guarded)
	l.noteUsesBut(list, e.Z, guarded)
}

// judgeSymbols decides which symbols are absolute.
func (l *Layout) judgeSymbols() {
	for i := range l.symbols {
		l.judge(i, 0)
	}
}

// maxJudgeDepth limits the stack that a long chain of forward references takes.
const maxJudgeDepth = 100000

func (l *Layout) judge(i, depth int) (absolute bool) {
	if s := &l.symbols[i]; !s.judged && depth < maxJudgeDepth {
		s.judged = true
		// In an output section a plain number counts from the section's start.
		l.Symbols[i].Absolute = !l.moves(s.last.Value, depth) && (!s.inside || isAbsolute(s.last.Value))
	}
	return l.Symbols[i].Absolute
}

func isAbsolute(e *script.Expr) (found bool) {
	e.Walk(func(e *script.Expr) { found = found || e.Op == script.Absolute || e.Op == script.LoadAddr })
	return found
}

// moves reports whether an expression is an address in the output, as opposed to a size or a fixed address.
func (l *Layout) moves(e *script.Expr, depth int) bool {
	depth++
	switch e.Op {
	case script.Dot, script.AlignDot, script.Addr, script.SegmentStart,
		script.DataSegmentAlign, script.DataSegmentRelroEnd, script.DataSegmentEnd:
		return true
	case script.Symbol:
		i, ok := l.symbolByName[e.Name]
		return !ok || !l.judge(i, depth)
	case script.Subtract:
		return l.moves(e.X, depth) && !l.moves(e.Y, depth)
	case script.Add, script.And, script.Or, script.Max, script.Min, script.Align:
		return l.moves(e.X, depth) || l.moves(e.Y, depth)
	case script.Conditional:
		if e.X.Op == script.Defined && e.Y.Op == script.Symbol && e.Y.Name == e.X.Name {
			return l.moves(e.Z, depth) // the symbol is presumably of the same nature as its stand-in
		}
		return l.moves(e.Y, depth) || l.moves(e.Z, depth)
	}
	return false
}

// assign runs an assignment to a symbol, and returns the symbol's value.
func (l *Layout) assign(a *script.Assignment, index int) uint64 {
	s := &l.symbols[index]
	if !l.Symbols[index].Enabled || a.Provide && s.assigned == l.passes {
		return s.value.address()
	}
	l.assigning = s
	v := l.evaluate(a.Value)
	l.assigning = nil
	if v.isNumber {
		v = value{n: v.n, base: l.current}
	}
	s.value, s.fromDot, s.assigned = v, l.fromDot, l.passes
	return v.address()
}

// publishSymbols sets the Value of each symbol. One that was set from "." between two sections belongs to the
// earlier, unless "." has been moved since: it then marks the start of the later.
func (l *Layout) publishSymbols() {
	if len(l.Symbols) == 0 {
		return
	}
	var before *section
	var waiting []int // for the next section
	moved, ended := false, false
	own := func(index int, s *section) {
		l.Symbols[index].Value.Out = 0
		if s != nil {
			l.Symbols[index].Value.Out = s.ID
		}
	}
	publish := func(st *statement) {
		a, ok := st.Statement.(*script.Assignment)
		if !ok || st.index < 0 || l.symbols[st.index].last != a || l.symbols[st.index].assigned == 0 {
			return
		}
		state, symbol := &l.symbols[st.index], &l.Symbols[st.index]
		symbol.Value = Value{Addr: state.value.address()}
		ended = ended || strings.TrimLeft(a.Name, "_") == "end"
		switch {
		case l.cfg.PIC() && symbol.Absolute:
		case state.value.base != nil:
			own(st.index, state.value.base.near)
		case state.fromDot && !l.relocatable || l.cfg.PIC():
			own(st.index, before)
			if before == nil || moved && !ended {
				waiting = append(waiting, st.index)
			}
		}
	}
	for at := l.steps.next; at != &l.steps; at = at.next {
		s := at.section
		if s == nil {
			moved = moved || at.movesDot()
			publish(&at.statement)
			continue
		}
		if s.kept && s.traits.has(allocated) {
			if !s.traits.has(threadLocal) {
				before = s
			}
			if before != nil {
				for _, index := range waiting {
					if !ended || l.Symbols[index].Value.Out == 0 {
						own(index, before)
					}
				}
				waiting = waiting[:0]
			}
			moved = false
		}
		for i := range s.body {
			publish(&s.body[i])
		}
	}
}
