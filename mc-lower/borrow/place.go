package borrow

import (
	"slices"
	"strconv"

	"mc/mc-lower/ast"
	"mc/mc-lower/types"
)

// step leads from a place to a part of it, or to what it refers to. One of zero or more is that field or element.
type step int64

const (
	anyElement step = -1 - iota
	throughExclusive
	throughShared
)

func (s step) isDeref() bool { return s <= throughExclusive }

// place is storage, as the way to it from a variable.
type place struct {
	local  *ast.Local
	global *ast.Decl
	path   []step
	typ    *types.Type
	node   *ast.Node // for messages
}

// then returns the place one step on from p.
func (c *Checker) then(p place, s step, t *types.Type) place {
	c.spend(len(p.path))
	path := c.paths.Make(len(p.path) + 1)
	path[copy(path, p.path)] = s
	p.path, p.typ = path, t
	return p
}

func countDerefs(path []step) (n int) {
	for _, s := range path {
		if s.isDeref() {
			n++
		}
	}
	return n
}

// overlap reports whether two paths from one variable can reach the same storage, or one a part of the other's.
func overlap(a, b []step) bool {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] && a[i] != anyElement && b[i] != anyElement {
			return false
		}
	}
	return true
}

// covers reports whether path surely leads through prefix.
func covers(prefix, path []step) bool {
	return len(prefix) <= len(path) && slices.Equal(prefix, path[:len(prefix)]) && !slices.Contains(prefix, anyElement)
}

// place evaluates the operands of a node that names storage.
func (c *Checker) place(n *ast.Node) place {
	var p place
	switch n.Op {
	case ast.Var:
		p = place{local: n.Local, typ: n.Type}
	case ast.Global:
		p = place{global: n.Decl, typ: n.Type}
	case ast.Temporary:
		depth := c.depth
		if !n.Local.InMemory { // nothing borrows it, so it can go with the statement
			depth++
			c.temporaries++
		}
		c.declare(n.Local, depth, c.expr(n.X))
		p = place{local: n.Local, typ: n.Type}
	case ast.Field:
		p = c.then(c.place(n.X), step(n.Value), n.Type)
	case ast.Index:
		s := anyElement
		if n.Y.Op == ast.Const && n.Y.Value < types.MaxSize {
			s = step(n.Y.Value)
		}
		p = c.then(c.place(n.X), s, n.Type)
		c.whileFound(p, n.Y)
	case ast.Deref:
		s := throughShared
		if n.X.Type.Mut {
			s = throughExclusive
		}
		p = c.then(c.place(n.X), s, n.Type)
	}
	p.node = n
	return p
}

// whileFound follows n, which runs after a place has been found and before it is used. The place goes on meaning
// what it did. So if n gives its variable new shared references, the old ones must last too, and it may not replace
// exclusive ones, whose old values it could keep.
func (c *Checker) whileFound(p place, n *ast.Node) {
	if countDerefs(p.path) == 0 || !n.Is(ast.Effects) {
		c.expr(n)
		return
	}
	var pin loans
	if slices.Contains(p.path, throughExclusive) {
		pin = c.loanFor(n, loan{place: p, at: p.node.Span, pinsPath: true})
	}
	c.whileKept(p, n, pin)
}

// whileKept follows n, through which both what a place depends on and some further loans must last.
func (c *Checker) whileKept(p place, n *ast.Node, further loans) {
	h := c.holderOf(p)
	if h == nil {
		c.expr(n)
		return
	}
	c.requireIntact(h, p.node.Span, usedHere)
	id := c.keep(h.union(value{direct: further}))
	c.expr(n)
	c.add(p.local.Index, c.collect(id, p.node.Span, usedHere).without(further.has))
}

// spell returns a place as a message names it.
func (c *Checker) spell(n *ast.Node) string {
	base := n.X
	if n.Op == ast.Field || n.Op == ast.Index {
		for base.Op == ast.Deref { // '.' and '[' follow references unasked
			base = base.X
		}
	}
	switch {
	case n.Op == ast.Var || n.Op == ast.Global:
		return c.names.Text(n.Name)
	case n.Op == ast.Temporary || base.Op == ast.Temporary:
		return "a temporary value"
	case n.Op == ast.Deref:
		return "*" + c.spell(base)
	case n.Op == ast.Index:
		return c.spell(base) + "[..]"
	case n.Name != 0:
		return c.spell(base) + "." + c.names.Text(n.Name)
	}
	return c.spell(base) + "." + strconv.FormatUint(n.Value, 10)
}

// typeSet is a set of types.
type typeSet map[*types.Type]bool

// reach returns t and the types in it, also behind exclusive references and, if shared is set, behind shared ones.
func reach(t *types.Type, shared bool) typeSet {
	set := typeSet{}
	var visit func(*types.Type)
	visit = func(t *types.Type) {
		if !set[t] {
			set[t] = true
			t.Parts(visit)
			if t.Kind == types.Ref && (t.Mut || shared) {
				visit(t.Elem)
			}
		}
	}
	visit(t)
	return set
}

// dependence asks whether a value of type holder can refer to anything in a source, or behind its references.
type dependence struct {
	holder, source *types.Type
	shared         bool // its shared references count too
}

func (c *Checker) canDepend(d dependence) bool {
	answer, known := c.dependence[d]
	if !known {
		inside := reach(d.source, d.shared)
		for t := range reach(d.holder, true) {
			answer = answer || t.Kind == types.Ref && inside[t.Elem]
		}
		c.dependence[d] = answer
	}
	return answer
}
