package borrow

import (
	"slices"

	"mc/mc-lower/ast"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// loan is one borrow of a place, or what the caller lent through a parameter.
type loan struct {
	place
	exclusive  bool
	at         source.Span
	fromCaller bool // it has no variable, and no type if it stands for several references
	outermost  bool // of the caller's two for a parameter
	pinsPath   bool // it protects only the references that lead to the place
}

// action is something done to a place.
type action uint8

const (
	read action = iota
	share
	lend // exclusively
	move
	// These three do not reach what the place's references refer to.
	write
	release
	expire

	declare
)

var verbs = [...]string{read: "read", share: "borrow", lend: "exclusively borrow", move: "move", write: "assign to", release: "release"}

// end applies an action to every loan held. affected says which it ends, and which it merely cuts loose.
func (c *Checker) end(act action, at source.Span, what *ast.Node, affected func(*loan) (ends, detaches bool)) {
	for i := range c.holders {
		h := &c.holders[i]
		c.spend(1 + len(h.direct) + len(h.deep))
		h.value = h.without(func(id int32) bool {
			ends, detaches := affected(&c.loans[id])
			if ends && h.broken == nil {
				h.broken = &conflict{loan: id, action: act, at: at, what: what}
			}
			return ends || detaches
		})
	}
}

// access ends the loans that an action on a place conflicts with. That is no error until one is used again.
func (c *Checker) access(p place, act action, at source.Span) {
	if p.local != nil && c.locals[p.local.Index].guarded && act >= lend {
		c.report(at, source.BorrowConflict, "cannot %s %s in a guard, which may only read what its pattern binds", verbs[act], c.spell(p.node))
	}
	if p.local != nil && !c.locals[p.local.Index].lent {
		return
	}
	c.end(act, at, p.node, func(l *loan) (ends, detaches bool) {
		if l.local != p.local || l.global != p.global || !overlap(l.path, p.path) {
			return false, false
		}
		switch leadsThere := countDerefs(l.path) > countDerefs(p.path); {
		case l.pinsPath:
			return leadsThere && act >= lend, false
		case leadsThere && act >= write: // after r = other, a loan of *r is still good, but *r names something else
			return false, covers(p.path, l.path)
		}
		return l.exclusive || act >= lend, false
	})
}

// use checks that a place has a value that can be used, and returns what its variable depends on.
func (c *Checker) use(p place, at source.Span) value {
	h := c.holderOf(p)
	if h == nil {
		return value{}
	}
	if i := slices.IndexFunc(h.absent, func(a absence) bool { return overlap(a.path, p.path) }); i >= 0 {
		c.reportAbsent(p, h.absent[i], at)
	} else {
		c.requireIntact(h, at, usedHere)
	}
	return h.value
}

func (c *Checker) holderOf(p place) *holder {
	if p.local == nil {
		return nil
	}
	return c.find(p.local.Index)
}

func (c *Checker) reportAbsent(p place, a absence, at source.Span) {
	name := c.names.Text(p.local.Name)
	switch a.why {
	case move:
		c.report(at, source.UseAfterMove, "%s is used after a move", name).
			Note(a.at, "it moves here; to go on using an exclusive reference r, pass &mut *r")
	case release:
		c.report(at, source.UseAfterMove, "%s is used after its release", name).Note(a.at, "it is released here")
	default:
		c.report(at, source.UseAfterMove, "%s is used before it has a value", name).Note(a.at, "it is declared here")
	}
}

// requireIntact reports the use of something that depends on a loan that has ended.
func (c *Checker) requireIntact(h *holder, at source.Span, usage string) {
	broken := h.broken
	if broken == nil {
		return
	}
	l := &c.loans[broken.loan]
	if broken.action == expire {
		name := c.spell(l.node.Owner())
		c.report(l.at, source.OutlivesOwner, "this reference outlives %s", name).
			Note(broken.at, "%s ends here", name).Note(at, "the reference %s", usage)
		return
	}
	how := "borrowed"
	if l.exclusive {
		how = "exclusively borrowed"
	}
	c.report(broken.at, source.BorrowConflict, "cannot %s %s while it is %s", verbs[broken.action], c.spell(broken.what), how).
		Note(l.at, "the borrow starts here").Note(at, "and %s", usage)
}

// take reads the value of a place, or moves it out.
func (c *Checker) take(p place, at source.Span) value {
	act, derefs := read, countDerefs(p.path)
	if p.typ.Moves && derefs > 0 {
		c.report(at, source.BadMove, "cannot move %s out from behind a reference; borrow it again, as in &mut *r", p.typ)
	} else if p.typ.Moves {
		act = move
	}
	c.access(p, act, at)
	v := c.use(p, at)
	if act == move {
		c.vacate(p, move, at)
	}
	switch {
	case !p.typ.HasRef:
		return value{}
	case derefs > 0:
		v.direct = v.deep
	}
	return value{c.relevant(v.direct, p.typ), c.relevant(v.deep, p.typ)}
}

func (c *Checker) vacate(p place, why action, at source.Span) {
	if h := c.holderOf(p); h != nil {
		h.absent = append(slices.Clip(h.absent), absence{p.path, at, why})
	}
}

// relevant returns the loans that a value of type t could depend on.
func (c *Checker) relevant(set loans, t *types.Type) loans {
	c.spend(len(set))
	return set.without(func(id int32) bool {
		return t != nil && c.loans[id].typ != nil && !c.canDepend(dependence{holder: t, source: c.loans[id].typ})
	})
}

// borrow returns the value of &place or &mut place.
func (c *Checker) borrow(n *ast.Node) value {
	p, act := c.place(n.X), share
	if n.Type.Mut {
		act = lend
	}
	c.access(p, act, n.Span) // first, since a variable can hold a loan of itself
	root := c.use(p, n.Span)
	derefs := countDerefs(p.path)

	// What lies behind a shared reference stays as it is, whatever becomes of that reference or of the way to it.
	var v value
	if !slices.Contains(p.path, throughShared) {
		v.direct = c.loanFor(n, loan{place: p, exclusive: n.Type.Mut, at: n.Span})
	}
	if first := slices.IndexFunc(p.path, step.isDeref); first >= 0 && !slices.Contains(p.path[first+1:], throughShared) {
		v.direct = v.direct.union(root.direct)
	}
	if derefs > 1 {
		v.direct = v.direct.union(root.deep)
	}
	if p.typ.HasRef {
		v.deep = root.deep
		if derefs == 0 {
			v.deep = root.all()
		}
	}
	return v
}

// loanFor returns the loan that a node makes, which is the same on each walk of a loop.
func (c *Checker) loanFor(n *ast.Node, l loan) loans {
	id, made := c.loanAt[n]
	if !made {
		id = c.newLoan(l)
		c.loanAt[n] = id
	}
	return loans{id}
}

func (c *Checker) newLoan(l loan) int32 {
	if l.local != nil {
		c.locals[l.local.Index].lent = true
	}
	c.loans = append(c.loans, l)
	return int32(len(c.loans) - 1)
}

// store puts a value in a place.
func (c *Checker) store(p place, v value, at source.Span) {
	h, derefs := c.holderOf(p), countDerefs(p.path)
	switch {
	case h == nil:
	case derefs > 0:
		targets := c.use(p, at).direct
		if derefs > 1 {
			targets = h.all()
		}
		h.deep = h.deep.union(v.all())
		c.storeThrough(targets, v.all(), at)
	case len(p.path) == 0:
		*h = holder{id: h.id, value: v}
	default:
		h.absent = slices.DeleteFunc(slices.Clone(h.absent), func(a absence) bool { return covers(p.path, a.path) })
		c.use(p, at)
		h.value = h.union(v)
	}
}

// storeThrough notes that what the exclusive loans among targets lend may now depend on other loans.
func (c *Checker) storeThrough(targets, stored loans, at source.Span) {
	for _, id := range targets {
		l := &c.loans[id]
		if !l.exclusive || l.typ != nil && !l.typ.HasRef {
			continue
		}
		added := c.relevant(stored, l.typ)
		h := c.holderOf(l.place)
		if l.fromCaller {
			// The caller assumes that arguments may be stored in one another, but none in itself.
			if l.outermost && added.has(id) {
				c.report(at, source.BorrowConflict, "cannot store a reference to something inside that thing").
					Note(l.at, "both come from this parameter")
			}
			h = c.find(callerID)
		}
		if h == nil {
			continue
		}
		h.deep = h.deep.union(added)
		if countDerefs(l.path) == 0 {
			h.direct = h.direct.union(added)
		}
	}
}
