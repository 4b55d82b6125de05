package lower

import (
	"slices"

	"mc/mc-lower/ast"
	"mc/mc-lower/types"
)

// subject is what patterns test: a location, and its scalar value or tag if that has been read.
type subject struct {
	location
	scalar value
}

// match tests the arms in turn. The back end finds the jump table in the chain of comparisons.
func (l *Lowerer) match(n *ast.Node, to destination) {
	s := subject{location: l.place(n.X)}
	if slices.ContainsFunc(n.List, func(arm *ast.Node) bool { return arm.Y != nil && arm.Y.Is(ast.Effects) }) {
		v := l.read(s.location) // a guard must not change what later arms see
		s.location = location{base: l.newTemp(l.classOf(s.typ)), typ: s.typ, isVariable: true}
		if s.typ.IsAggregate() {
			s.location = l.scratch(s.typ)
		}
		l.write(s.location, v)
	}
	if s.typ.Kind == types.Enum || s.typ.IsInteger() {
		s.scalar = l.scalarOf(s)
		l.last = value{} // it has several uses
	}
	end := merge{label: label{"endmatch", l.construct()}}
	for i, arm := range n.List {
		number := l.construct()
		next := label{"case", number}
		// The arms are exhaustive, so what reaches the last one matches it.
		certain := arm.X.Is(ast.Total) || i == len(n.List)-1 && arm.Y == nil
		if !certain {
			l.test(arm.X, s, next)
		}
		l.bind(arm.X, s.location)
		if arm.Y != nil {
			body := label{"guarded", number}
			l.branch(arm.Y, body, next)
			l.block(body)
		}
		l.statement(arm.Z, to)
		if certain && arm.Y == nil {
			break
		}
		l.leave(&end)
		l.block(next)
		if i == len(n.List)-1 {
			l.end("hlt")
		}
	}
	l.arrive(end)
}

func (l *Lowerer) let(n *ast.Node) {
	s := subject{location: l.place(n.Y)}
	if n.Z != nil && !n.X.Is(ast.Total) {
		number := l.construct()
		otherwise, matched := label{"else", number}, label{"let", number}
		l.test(n.X, s, otherwise)
		l.jump(matched)
		l.block(otherwise)
		l.statement(n.Z, destination{})
		l.block(matched)
	}
	l.bind(n.X, s.location)
}

func (l *Lowerer) scalarOf(s subject) value {
	switch {
	case s.scalar.kind != none:
		return s.scalar
	case s.typ.IsAggregate():
		return l.read(s.part(0, l.I32))
	}
	return l.read(s.location)
}

// test goes on if a pattern matches, and else jumps to failed.
func (l *Lowerer) test(pattern *ast.Node, s subject, failed label) {
	require := func(condition value) {
		matched := label{"match", l.construct()}
		l.jumpIf(condition, matched, failed)
		l.block(matched)
	}
	switch c := l.classOf(s.typ); {
	case pattern.Is(ast.Total):
	case pattern.Op == ast.Const:
		require(l.compare(equal, c, l.scalarOf(s), l.integer(pattern, c)))
	case pattern.Op == ast.Range:
		above := l.op(c, "sub", l.scalarOf(s), l.integer(pattern.X, c))
		require(l.compare(unsignedAtMost, c, above, constant(int64(pattern.Y.Value-pattern.X.Value))))
	case pattern.Op == ast.Alternatives:
		matched := label{"match", l.construct()}
		last := len(pattern.List) - 1
		for _, alternative := range pattern.List[:last] {
			next := label{"or", l.construct()}
			l.test(alternative, s, next)
			l.jump(matched)
			l.block(next)
		}
		l.test(pattern.List[last], s, failed)
		l.block(matched)
	default:
		if len(s.typ.Variants) > 1 {
			require(l.compare(equal, word, l.scalarOf(s), constant(int64(pattern.Value))))
		}
		for _, part := range pattern.List {
			l.test(part, subject{location: s.part(pattern.Offset(part.Slot), part.Type)}, failed)
		}
	}
}

// bind copies parts of a location to the names in a pattern that matches it.
func (l *Lowerer) bind(pattern *ast.Node, p location) {
	switch pattern.Op {
	case ast.Bind:
		l.write(l.allocate(pattern.Local), l.read(p))
	case ast.Destructure:
		for _, part := range pattern.List {
			l.bind(part, p.part(pattern.Offset(part.Slot), part.Type))
		}
	}
}
