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

	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// The work allowed for a function, in steps that each look at one variable or loan. It keeps the time linear, and is
// passed only with thousands of references in scope at once.
const (
	baseSteps    = 20_000_000
	stepsPerByte = 200
)

// callerID is the holder that stands for everything of the caller's that the function has stored references in.
const callerID = -1

type checker struct {
	state
	fn     *ast.Func
	names  *scan.Names
	errors *source.Errors

	loans      []loan
	loanAt     map[*ast.Node]int32
	locals     []localFacts // by holder id; those after the function's own are values being kept
	depth      int          // of the innermost scope; temporaries that end with their statement are one deeper
	loops      []*loop
	heads      map[*ast.Node]*state // what is known at the top of each loop, kept so that nesting does not multiply the work
	dependence map[[2]*types.Type]bool
	steps      int
}

type localFacts struct {
	depth int
	lent  bool
}

type loop struct {
	node             *ast.Node
	depth            int
	result           int
	leaving, nextRun state
}

// outOfSteps unwinds the checker.
type outOfSteps struct{}

// Check checks a function that the type checker has accepted.
func Check(fn *ast.Func, names *scan.Names, errors *source.Errors) {
	if !fn.Borrows || fn.OnlyRaw {
		return
	}
	c := &checker{
		fn: fn, names: names, errors: errors, locals: make([]localFacts, fn.Locals),
		loanAt: map[*ast.Node]int32{}, heads: map[*ast.Node]*state{}, dependence: map[[2]*types.Type]bool{},
		steps: baseSteps + stepsPerByte*int(fn.Body.End-fn.Body.Pos),
	}
	defer func() {
		if r := recover(); r == (outOfSteps{}) {
			errors.Add(fn.Decl.Span, source.OverLimit, "this function has too many references at once to check; split it")
		} else if r != nil {
			panic(r)
		}
	}()
	c.set(holder{id: callerID})
	c.depth = 1
	for _, param := range fn.Params {
		c.declare(param, c.depth, c.fromCaller(param))
	}
	end := source.Span{Pos: fn.Body.End - 1, End: fn.Body.End}
	c.leave(c.expr(fn.Body), end)
}

func (c *checker) spend(steps int) {
	if c.steps -= steps; c.steps < 0 {
		panic(outOfSteps{})
	}
}

func (c *checker) report(at source.Span, code source.Code, format string, args ...any) *source.Error {
	if c.unreachable {
		return new(source.Error)
	}
	return c.errors.Add(at, code, format, args...)
}

func (c *checker) fromCaller(param *ast.Local) value {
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
func (c *checker) declare(local *ast.Local, depth int, v value) {
	c.locals[local.Index].depth = depth
	if local.Name == 0 && c.locals[local.Index].lent {
		c.end(expire, local.Span, nil, func(l *loan) (ends, detaches bool) { return l.local == local, false })
	}
	if local.Type.HasRef || local.Released {
		c.spend(len(c.holders) / 16)
		c.set(holder{id: local.Index, value: v})
	}
}

// keep makes a holder for a value that is needed after more code has run, and returns its id.
func (c *checker) keep(v value) int {
	id := len(c.locals)
	c.locals = append(c.locals, localFacts{depth: c.depth + 1})
	c.set(holder{id: id, value: v})
	return id
}

// add makes a kept value depend on more.
func (c *checker) add(id int, v value) {
	if h := c.find(id); h != nil {
		h.value = h.union(v)
	}
}

// collect uses the value kept last.
func (c *checker) collect(id int, at source.Span, usage string) (v value) {
	if h := c.find(id); h != nil {
		c.requireIntact(h, at, usage)
		v = h.value
	}
	c.remove(id)
	c.locals = c.locals[:id]
	return v
}

// unwind ends every variable that is deeper than depth.
func (c *checker) unwind(depth int, at source.Span) {
	c.holders = slices.DeleteFunc(c.holders, func(h holder) bool { return h.id != callerID && c.locals[h.id].depth > depth })
	c.end(expire, at, nil, func(l *loan) (ends, detaches bool) {
		gone := l.local != nil && c.locals[l.local.Index].depth > depth
		return gone && countDerefs(l.path) == 0, gone
	})
}

// leave returns from the function.
func (c *checker) leave(result value, at source.Span) {
	id := c.keep(result)
	c.locals[id].depth = 0
	c.unwind(0, at)
	c.collect(id, at, "is returned here")
	if h := c.find(callerID); h != nil {
		c.requireIntact(h, at, "is left with the caller here")
	}
	c.state = state{unreachable: true}
}

func (c *checker) fork() state {
	c.spend(len(c.holders))
	return c.clone()
}
