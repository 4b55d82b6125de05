package borrow

import (
	"slices"

	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

const usedHere = "is used here"

// expr follows the evaluation of a node, which may be nil, and returns what its value depends on.
func (c *Checker) expr(n *ast.Node) value {
	if n == nil {
		return value{}
	}
	c.spend(1)
	v := c.evaluate(n)
	if n.Type.Kind == types.Never {
		c.stop()
	}
	if !n.Type.HasRef {
		return value{}
	}
	return v
}

func (c *Checker) evaluate(n *ast.Node) value {
	if n.IsPlace() {
		return c.take(c.place(n), n.Span)
	}
	switch n.Op {
	case ast.Borrow:
		return c.borrow(n)
	case ast.AddressOf:
		c.use(c.place(n.X), n.Span)
	case ast.Repeat:
		return c.expr(n.X)
	case ast.Compose, ast.Variant:
		whole := c.keepResult(n)
		for _, part := range n.List {
			c.add(whole, c.expr(part))
		}
		return c.collect(whole, n.Span, usedHere)
	case ast.Call:
		return c.call(n)
	case ast.Block, ast.If, ast.Match, ast.Loop:
		result := c.keepResult(n)
		c.control(n, result)
		return c.collect(result, n.Span, "is the value of this")
	case ast.Declare:
		c.declare(n.Local, c.depth, c.expr(n.X))
		if n.X == nil && n.Local.Type.HasRef {
			c.vacate(place{local: n.Local}, declare, n.Span)
		}
	case ast.Let:
		c.let(n)
	case ast.Assign:
		c.assign(n)
	case ast.Release:
		p := c.place(n.X)
		c.use(p, n.X.Span)
		c.access(p, release, n.Span)
		c.vacate(p, release, n.Span)
	case ast.Return:
		c.leave(c.expr(n.X), n.Span)
	case ast.Break, ast.Continue:
		c.jump(n)
	default:
		c.operands(n)
	}
	return value{}
}

func (c *Checker) operands(n *ast.Node) {
	c.expr(n.X)
	if n.Op == ast.Binary && (n.Tok == scan.AndAnd || n.Tok == scan.OrOr) {
		skipped := c.fork()
		c.expr(n.Y)
		c.join(skipped)
		return
	}
	c.expr(n.Y)
	for _, operand := range n.List {
		c.expr(operand)
	}
}

func (c *Checker) control(n *ast.Node, result int) {
	switch n.Op {
	case ast.Block:
		declared := c.declared
		c.depth += 2
		for _, statement := range n.List {
			temporaries := c.temporaries
			c.expr(statement)
			if c.temporaries != temporaries {
				c.unwind(c.depth, statement.Span)
			}
			if c.declared != declared {
				c.forgetUnused(statement.Span)
			}
		}
		c.add(result, c.expr(n.X))
		c.depth -= 2
		if c.declared != declared {
			c.unwind(c.depth+1, n.ClosingBrace())
		}
	case ast.If:
		c.expr(n.X)
		other := c.fork()
		c.add(result, c.expr(n.Y))
		c.state, other = other, c.state
		c.add(result, c.expr(n.Z))
		c.join(other)
	case ast.Match:
		c.match(n, result)
	case ast.Loop:
		c.loop(n, result)
	}
}

func (c *Checker) loop(n *ast.Node, result int) {
	head := c.heads[n]
	if head == nil {
		head = &state{unreachable: true}
		c.heads[n] = head
	}
	l := &loop{depth: c.depth + 1, result: result, firstKept: len(c.locals), leaving: state{unreachable: true}}
	head.join(c.state)
	for again := true; again; again = head.join(c.state) {
		c.state, l.nextRun = *head, state{unreachable: true}
		c.state = c.fork()
		c.expr(n.X)
		if !n.X.IsTrue() {
			l.leaving.join(c.state)
		}
		c.loops = append(c.loops, l)
		c.expr(n.Z)
		c.loops = c.loops[:len(c.loops)-1]
		c.join(l.nextRun)
		c.expr(n.Y)
	}
	c.state = l.leaving
}

func (c *Checker) jump(n *ast.Node) {
	l := c.loops[len(c.loops)-int(n.Value)]
	c.add(l.result, c.expr(n.X))
	first, _ := c.search(l.firstKept) // the values kept since belong to expressions that this abandons
	c.holders = c.holders[:first]
	c.unwind(l.depth, n.Span)
	if n.Op == ast.Break {
		l.leaving.join(c.state)
	} else {
		l.nextRun.join(c.state)
	}
}

func (c *Checker) assign(n *ast.Node) {
	if n.Tok != scan.Assign {
		p := c.place(n.X)
		c.whileFound(p, n.Y)
		c.use(p, n.X.Span)
		c.access(p, write, n.X.Span)
		return
	}
	id := c.keepResult(n.Y)
	c.add(id, c.expr(n.Y))
	p := c.place(n.X)
	c.access(p, write, n.X.Span)
	c.store(p, c.collect(id, n.Span, usedHere), n.X.Span)
}

// argument is one that holds references.
type argument struct {
	typ *types.Type
	id  int
	value
}

func (c *Checker) call(n *ast.Node) value {
	arguments := make([]argument, 0, 8)
	for _, x := range n.List {
		if v := c.expr(x); x.Type.HasRef {
			arguments = append(arguments, argument{typ: x.Type, id: c.keep(v)})
		}
	}
	var all loans
	for i := range slices.Backward(arguments) {
		arguments[i].value = c.collect(arguments[i].id, n.Span, "is used by this call")
		all = all.union(arguments[i].all())
	}
	for _, a := range arguments {
		c.storeInArgument(a, arguments, n.Span)
	}
	all = c.relevant(all, n.Type)
	return value{all, all}
}

// storeInArgument notes what a call may store behind the exclusive references of one of its arguments.
func (c *Checker) storeInArgument(a argument, arguments []argument, at source.Span) {
	room := a.typ
	if room.Kind == types.Ref {
		room = room.Elem
	}
	if !a.typ.Moves || !room.HasRef {
		return
	}
	stored := a.deep.without(a.direct.has)
	for _, other := range arguments {
		c.spend(1 + len(stored))
		if other.id == a.id || !c.canDepend(dependence{holder: room, source: other.typ, shared: true}) {
			continue
		}
		stored = stored.union(other.deep)
		if other.typ.Kind != types.Ref || c.canDepend(dependence{holder: room, source: other.typ.Elem}) {
			stored = stored.union(other.direct)
		}
	}
	c.storeThrough(a.all(), stored, at)
}

func (c *Checker) match(n *ast.Node, result int) {
	subject, done := c.place(n.X), state{unreachable: true}
	for _, arm := range n.List {
		c.test(arm.X, subject, n.X.Span)
		unmatched := c.fork()
		c.depth += 2
		if arm.Y != nil {
			c.guard(arm, subject)
			unmatched.join(c.state)
		}
		c.bind(arm.X, subject)
		c.add(result, c.expr(arm.Z))
		c.depth -= 2
		c.unwind(c.depth+1, arm.Z.ClosingBrace())
		done.join(c.state)
		c.state = unmatched
	}
	c.state = done
}

// guard follows an arm's guard. It sees the pattern's names, but nothing moves to them unless it holds. Until then
// they only borrow the subject's exclusive references.
func (c *Checker) guard(arm *ast.Node, subject place) {
	var lent loans
	if subject.typ.Moves {
		lent = c.loanFor(arm, loan{place: subject, at: subject.node.Span})
	}
	c.eachName(arm.X, subject, func(name *ast.Node, p place) {
		v := c.use(p, name.Span)
		if p.typ.Moves {
			v = v.union(value{lent, lent})
		}
		c.declare(name.Local, c.depth, v)
		c.locals[name.Local.Index].guarded = p.typ.HasRef
	})
	if subject.typ.HasRef {
		c.whileKept(subject, arm.Y, lent)
	} else {
		c.expr(arm.Y)
	}
	c.unwind(c.depth-1, arm.Y.Span)
}

func (c *Checker) let(n *ast.Node) {
	subject := c.place(n.Y)
	c.test(n.X, subject, n.Y.Span)
	if n.Z != nil {
		matched := c.fork()
		c.expr(n.Z)
		c.state = matched
	}
	c.bind(n.X, subject)
}

// test follows the reading of the parts of a place that a pattern looks at.
func (c *Checker) test(pattern *ast.Node, p place, at source.Span) {
	switch {
	case pattern.Is(ast.Total):
	case pattern.Op == ast.Destructure && pattern.Type.Kind != types.Enum:
		for _, part := range pattern.List {
			c.test(part, c.then(p, step(part.Slot), part.Type), at)
		}
	default:
		c.use(p, at)
		c.access(p, read, at)
	}
}

// bind gives a pattern's names their values, taking them from the place.
func (c *Checker) bind(pattern *ast.Node, p place) {
	c.eachName(pattern, p, func(name *ast.Node, part place) { c.declare(name.Local, c.depth, c.take(part, name.Span)) })
}

// eachName calls visit with each name that a pattern binds, and the part of the place that it stands for.
func (c *Checker) eachName(pattern *ast.Node, p place, visit func(name *ast.Node, part place)) {
	switch pattern.Op {
	case ast.Bind:
		visit(pattern, p)
	case ast.Destructure:
		for _, part := range pattern.List {
			c.eachName(part, c.then(p, step(part.Slot), part.Type), visit)
		}
	}
}
