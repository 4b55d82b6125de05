package lower

import (
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
)

// destination is where a value goes: to a location, back to the caller, or nowhere.
type destination struct {
	location
	returns bool
}

type loop struct {
	next, done merge
	result     destination
}

// deliver runs a node and sends its value, if it has one, to a destination that the node cannot see.
func (l *Lowerer) deliver(n *ast.Node, to destination) {
	if !n.Type.HasValues() {
		to = destination{}
	}
	switch n.Op {
	case ast.Block:
		for _, statement := range n.List {
			l.statement(statement, destination{})
		}
		if n.X != nil {
			l.statement(n.X, to)
		}
	case ast.If:
		l.ifElse(n, to)
	case ast.Match:
		l.match(n, to)
	case ast.Loop:
		l.loop(n, to)
	case ast.Declare:
		l.declare(n.Local, n.X)
	case ast.Let:
		l.let(n)
	case ast.Assign:
		l.assign(n)
	case ast.Break, ast.Continue:
		l.leaveLoop(n)
	case ast.Return:
		if n.X != nil {
			l.deliver(n.X, destination{returns: true})
		}
		l.ret(value{})
	case ast.Store:
		p := location{base: l.operand(n.X, n.Y.Flags), typ: n.Y.Type}
		l.write(p, l.stored(n.Y, p))
	case ast.Assert:
		if !n.X.IsTrue() {
			l.guard(failedAssertion, n.Span, func(ok, failed label) { l.branch(n.X, ok, failed) })
		}
	case ast.Raw:
		l.raw(l.fn.Raw[n.Value])
	case ast.Release, ast.Trap:
	default:
		l.send(n, to)
	}
	if n.Type == l.Never {
		l.end("hlt")
	}
}

// statement is deliver for a node that a debugger can stop at. Code that nothing reaches is left out.
func (l *Lowerer) statement(n *ast.Node, to destination) {
	if !l.open {
		return
	}
	if n.Op != ast.Block && n.Op != ast.Loop {
		l.locate(n.Span)
	}
	l.deliver(n, to)
}

// send is deliver for an expression with no statements of its own.
func (l *Lowerer) send(n *ast.Node, to destination) {
	switch isLiteral := n.Op == ast.Compose || n.Op == ast.Variant || n.Op == ast.Repeat || n.Op == ast.String && n.Type.IsAggregate(); {
	case n.Op == ast.Convert && n.X.Type == l.Never:
		l.unreachable(n.X)
	case to.returns:
		l.ret(l.value(n))
	case to.typ == nil:
		l.value(n)
	case isLiteral:
		l.build(n, to.location)
	default:
		l.write(to.location, l.stored(n, to.location))
	}
}

// declare starts the life of a local. One with no initialiser is zero, unless it is a raw array.
func (l *Lowerer) declare(local *ast.Local, initial *ast.Node) {
	switch {
	case initial != nil && initial.Op == ast.Call && local.Type.IsAggregate():
		v := l.value(initial) // the call's own place for its result will do
		l.set(l.variableFor(local), v)
	case initial != nil:
		l.deliver(initial, destination{location: l.allocate(local)})
	case local.RawArray:
		l.allocate(local)
	case local.Type.IsAggregate():
		l.zero(l.allocate(local), local.Type.Size)
	default:
		l.write(l.allocate(local), constant(0))
	}
}

func (l *Lowerer) assign(n *ast.Node) {
	switch {
	case n.Tok != scan.Assign:
		outer, p := l.old, l.place(n.X)
		if !p.isVariable {
			p.base, p.offset = l.steady(l.address(p), n.Y.Flags), 0
		}
		l.old = p
		l.write(p, l.stored(n.Y, p))
		l.old = outer
	case n.Y.Op == ast.Repeat && n.Y.X.Op == ast.Const: // it reads nothing, so it needs no copy
		l.build(n.Y, l.place(n.X))
	case n.X.Is(ast.Effects):
		v := l.operand(n.Y, n.X.Flags)
		l.write(l.place(n.X), v)
	default:
		v := l.stored(n.Y, location{isVariable: n.X.Op == ast.Var})
		l.write(l.place(n.X), v)
	}
}

// merge is the block that the branches of an if or a match lead to.
type merge struct {
	label
	reached bool
}

// leave ends a branch.
func (l *Lowerer) leave(m *merge) {
	m.reached = m.reached || l.open
	l.jump(m.label)
}

// arrive starts the block, if any branch leads to it.
func (l *Lowerer) arrive(m merge) {
	if m.reached {
		l.block(m.label)
	}
}

func (l *Lowerer) ifElse(n *ast.Node, to destination) {
	number := l.construct()
	then, otherwise, end := label{"then", number}, label{"else", number}, merge{label: label{"endif", number}}
	if n.Z == nil {
		otherwise = end.label
	}
	l.branch(n.X, then, otherwise)
	l.block(then)
	l.statement(n.Y, to)
	if n.Z != nil {
		l.leave(&end)
		l.block(otherwise)
		l.statement(n.Z, to)
	}
	end.reached = end.reached || l.open || n.Z == nil
	l.arrive(end)
}

func (l *Lowerer) loop(n *ast.Node, to destination) {
	number := l.construct()
	top, body := label{"loop", number}, label{"body", number}
	state := loop{next: merge{label: label{"next", number}}, done: merge{label: label{"endloop", number}}, result: to}
	if n.Y == nil {
		state.next.label = top
	}
	l.block(top)
	if !n.X.IsTrue() {
		l.locate(n.X.Span)
		l.branch(n.X, body, state.done.label)
		l.block(body)
		state.done.reached = true
	}
	l.loops = append(l.loops, state)
	l.statement(n.Z, destination{})
	state, l.loops = l.loops[len(l.loops)-1], l.loops[:len(l.loops)-1]
	if n.Y != nil {
		l.arrive(state.next)
		l.statement(n.Y, destination{})
	}
	l.jump(top)
	l.arrive(state.done)
}

func (l *Lowerer) leaveLoop(n *ast.Node) {
	index := len(l.loops) - int(n.Value)
	if n.X != nil {
		l.deliver(n.X, l.loops[index].result)
	}
	if n.Op == ast.Break {
		l.leave(&l.loops[index].done)
	} else {
		l.leave(&l.loops[index].next)
	}
}
