// Package borrow checks that references are used safely.
//
// Each borrow makes a loan, and each variable that holds references depends on a set of loans. The checker walks a
// function in the order it runs. An action that conflicts with a loan, such as a write to what is lent or the end of
// its scope, ends the loan and marks whatever depends on it. Only a later use of something so marked is an error:
//
//	&i64 r = &x;   // r depends on a loan of x
//	x = 1;         // the loan ends, and r is marked
//	return *r;     // error, shown with all three places
//
// So a borrow lasts exactly as long as it is needed. Where paths meet their knowledge is joined, and a loop is
// walked again until that adds nothing. Signatures have no lifetimes: a call is taken to let each argument flow into
// its result, and into whatever other arguments it can write to, as far as the types allow.
package borrow

import (
	"slices"

	"mc/lib/mem"
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// The work allowed for a function, in steps that each look at one variable or loan. It keeps the time linear, and is
// passed only with thousands of references in use at once.
const (
	baseSteps    = 20_000_000
	stepsPerByte = 200
)

// callerID is the holder that stands for everything of the caller's that the function has stored references in.
const callerID = -1

// Checker checks one function at a time. Each goroutine has its own.
type Checker struct {
	state
	names  *scan.Names
	errors *source.Errors

	loans      []loan
	loanAt     map[*ast.Node]int32
	locals     []localFacts // by holder id; those after the function's own are values being kept
	depth      int          // of the innermost scope; temporaries that end with their statement are one deeper
	loops      []*loop
	heads      map[*ast.Node]*state // what is known at the top of each loop, kept so that nesting does not multiply the work
	dependence map[dependence]bool
	paths      mem.Slab[step]
	steps      int

	// Running counts. A scope in which they do not change has nothing to end.
	declared, temporaries int
}

type localFacts struct {
	depth   int
	lastUse source.Pos
	lent    bool
	guarded bool // a guard is running, and this holds references that the value being matched still owns
}

type loop struct {
	depth            int
	result           int
	firstKept        int // the id of the first value kept inside it
	leaving, nextRun state
}

// outOfSteps unwinds the checker.
type outOfSteps struct{}

// NewChecker returns a checker that reports to errors.
func NewChecker(names *scan.Names, errors *source.Errors) *Checker {
	return &Checker{
		names: names, errors: errors,
		loanAt: map[*ast.Node]int32{}, heads: map[*ast.Node]*state{}, dependence: map[dependence]bool{},
	}
}

// Func checks a function that the type checker has accepted.
func (c *Checker) Func(fn *ast.Func) {
	if !fn.Borrows || fn.OnlyRaw {
		return
	}
	c.state, c.loans, c.loops = state{holders: c.holders[:0]}, c.loans[:0], c.loops[:0]
	c.locals = append(c.locals[:0], make([]localFacts, fn.Locals)...)
	c.steps = baseSteps + stepsPerByte*int(fn.Body.End-fn.Body.Pos)
	c.loanAt, c.heads = emptied(c.loanAt), emptied(c.heads)
	defer func() {
		if r := recover(); r == (outOfSteps{}) {
			c.errors.Add(fn.Decl.Span, source.OverLimit, "this function has too many references at once to check; split it")
		} else if r != nil {
			panic(r)
		}
	}()
	c.set(holder{id: callerID})
	c.depth = 1
	for _, param := range fn.Params {
		c.declare(param, c.depth, c.fromCaller(param))
	}
	end := fn.Body.ClosingBrace()
	c.leave(c.expr(fn.Body), end)
}

// emptied returns an empty map. Clearing a large one for every function after would cost more than a new one.
func emptied[V any](m map[*ast.Node]V) map[*ast.Node]V {
	if len(m) > 64 {
		return map[*ast.Node]V{}
	}
	clear(m)
	return m
}

func (c *Checker) spend(steps int) {
	if c.steps -= steps; c.steps < 0 {
		panic(outOfSteps{})
	}
}

func (c *Checker) report(at source.Span, code source.Code, format string, args ...any) *source.Error {
	if c.unreachable {
		return new(source.Error)
	}
	return c.errors.Add(at, code, format, args...)
}

func (c *Checker) fromCaller(param *ast.Local) value {
	t := param.Type
	if !t.HasRef {
		return value{}
	}
	l := loan{exclusive: t.Moves, at: param.Span, fromCaller: true}
	outermost := l
	outermost.outermost, outermost.typ = true, t.Elem
	if t.Kind != types.Ref {
		outermost.typ = nil
	} else if !t.Elem.HasRef {
		return value{direct: loans{c.newLoan(outermost)}}
	}
	return value{loans{c.newLoan(outermost)}, loans{c.newLoan(l)}}
}

// declare starts the life of a variable, anew if it is in a loop.
func (c *Checker) declare(local *ast.Local, depth int, v value) {
	facts := &c.locals[local.Index]
	facts.depth, facts.lastUse, facts.guarded = depth, local.LastUse, false
	c.declared++
	if local.Name == 0 && facts.lent {
		c.end(expire, local.Span, nil, func(l *loan) (ends, detaches bool) { return l.local == local, false })
	}
	if local.Type.HasRef || local.Released {
		c.spend(len(c.holders) / 16)
		c.set(holder{id: local.Index, value: v})
	}
}

// keep makes a holder for a value that is needed after more code has run, and returns its id.
func (c *Checker) keep(v value) int {
	id := len(c.locals)
	c.locals = append(c.locals, localFacts{depth: c.depth + 1})
	c.set(holder{id: id, value: v})
	return id
}

// noHolder is the id of a value that has no references, and so need not be kept.
const noHolder = -2

// keepResult makes a holder for the value that a node is about to build.
func (c *Checker) keepResult(n *ast.Node) int {
	if !n.Type.HasRef {
		return noHolder
	}
	return c.keep(value{})
}

// add makes a kept value depend on more.
func (c *Checker) add(id int, v value) {
	if id == noHolder {
		return
	}
	if h := c.find(id); h != nil {
		h.value = h.union(v)
	}
}

// collect uses the value kept last.
func (c *Checker) collect(id int, at source.Span, usage string) (v value) {
	if id == noHolder {
		return v
	}
	if h := c.find(id); h != nil {
		c.requireIntact(h, at, usage)
		v = h.value
	}
	c.remove(id)
	c.locals = c.locals[:id]
	return v
}

// unwind ends every variable that is deeper than depth.
func (c *Checker) unwind(depth int, at source.Span) {
	c.holders = slices.DeleteFunc(c.holders, func(h holder) bool { return h.id != callerID && c.locals[h.id].depth > depth })
	c.end(expire, at, nil, func(l *loan) (ends, detaches bool) {
		gone := l.local != nil && c.locals[l.local.Index].depth > depth
		return gone && countDerefs(l.path) == 0, gone
	})
}

// forgetUnused drops what is known of the innermost scope's variables that nothing mentions after a statement.
// Otherwise each step of a long function would look at every reference declared so far.
func (c *Checker) forgetUnused(after source.Span) {
	c.spend(len(c.holders))
	kept := 0
	for i := range c.holders {
		if id := c.holders[i].id; id == callerID || c.locals[id].depth != c.depth || c.locals[id].lastUse > after.End {
			if kept != i {
				c.holders[kept] = c.holders[i]
			}
			kept++
		}
	}
	c.holders = c.holders[:kept]
}

// leave returns from the function.
func (c *Checker) leave(result value, at source.Span) {
	id := c.keep(result)
	c.locals[id].depth = 0
	c.unwind(0, at)
	c.collect(id, at, "is returned here")
	if h := c.find(callerID); h != nil {
		c.requireIntact(h, at, "is left with the caller here")
	}
	c.stop()
}

func (c *Checker) fork() state {
	c.spend(8 * len(c.holders)) // copying them, and joining them later, costs that much more than a look
	return c.clone()
}
