// Package check resolves names, gives every expression its type, folds constants, and makes each conversion and
// each use of storage explicit, so that later steps need not know the language's rules.
package check

import (
	"mc/lib/target"
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// Program is the checked declarations of a compilation. It does not change once Declarations has returned it.
type Program struct {
	*scan.Stream
	*types.Universe
	Target target.Target
	Decls  []*ast.Decl // in source order, one for each thing declared

	// Main is the PROGRAM's main function, if this file defines it. Fini is the function to run after it, if any.
	Main, Fini *ast.Decl
	// WrapsMain reports that the symbol main is to call Main and then Fini. No start file could: in plain ELF it
	// cannot tell this fini from a C function of the same name, and a C library's does not try.
	WrapsMain bool
	// IsModel reports that the file has the init and life of a MODEL.
	IsModel bool

	globals  []*ast.Decl // by name
	builtins map[scan.Name]builtin
	pending  []*ast.Node // written types that were not laid out when they were met
	repeated int64       // bytes of initialised data that [x; n] has made
}

// Text returns the spelling of a name.
func (p *Program) Text(name scan.Name) string { return p.Names.Text(name) }

// Lookup returns what a name means outside functions: to the program, or else to the built-in headers.
func (p *Program) Lookup(name scan.Name, system bool) *ast.Decl {
	d := p.globals[name]
	if system && d != nil && !d.System {
		return d.Hides
	}
	return d
}

// Checker checks one function at a time. Each goroutine has its own.
type Checker struct {
	*Program
	arena  *ast.Arena
	errors *source.Errors

	fn       *ast.Func
	system   bool // the code is from a built-in header
	names    []nameState
	scope    []shadow     // the locals in scope, innermost last
	declared []*ast.Local // every local of the function
	block    int          // where the innermost scope starts in scope
	loops    []*loop
	opcode   *expansion // the #opcode being expanded
	reloc    *pendingReloc
	depth    int // of declarations that wait for one another

	// Running counts. An expression has an effect if its count changes while it is checked.
	calls, assigns int
	references     int
}

type nameState struct {
	local   *ast.Local
	repeats int
}

// shadow is a local, and the one whose name it took.
type shadow struct{ local, hidden *ast.Local }

// NewChecker returns a checker that allocates from arena and reports to errors.
func (p *Program) NewChecker(arena *ast.Arena, errors *source.Errors) *Checker {
	return &Checker{Program: p, arena: arena, errors: errors, fn: &ast.Func{}, names: make([]nameState, p.Names.Count())}
}

// Func checks the body of a function.
func (c *Checker) Func(d *ast.Decl, body *ast.Node) *ast.Func {
	fn := &ast.Func{Decl: d, Body: body}
	c.fn, c.system, c.references = fn, d.System, 0
	outer := c.openScope()
	for i, param := range d.Members {
		fn.Params = append(fn.Params, c.declare(param.Name, param.Span, d.Params[i], c.block))
	}
	if fn.OnlyRaw = c.isOnlyRaw(body); fn.OnlyRaw || !d.Type.HasValues() {
		c.statement(body)
	} else {
		markFinal(body)
		c.expect(body, d.Type)
	}
	switch {
	case d.Has(ast.Naked) && !fn.OnlyRaw:
		c.errors.Add(d.Span, source.BadRawCode, "a naked function can hold only raw code")
	case d.Type == c.Never && body.Type == c.Void && !fn.OnlyRaw:
		c.errors.Add(body.ClosingBrace(), source.MissingReturn, "%s is declared never to return, but can reach its end", c.Text(d.Name))
	}
	c.closeScope(outer)
	for _, local := range c.declared {
		c.names[local.Name].repeats = 0
	}
	fn.Locals, c.declared = len(c.declared), c.declared[:0]
	fn.Borrows = fn.Borrows || c.references > 0
	return fn
}

// markFinal marks the nodes whose value becomes the function's.
func markFinal(n *ast.Node) {
	n.Flags |= ast.Final
	switch {
	case n.Op == ast.Block && n.X != nil:
		markFinal(n.X)
	case n.Op == ast.If && n.Z != nil:
		markFinal(n.Y)
		markFinal(n.Z)
	case n.Op == ast.Match:
		for _, arm := range n.List {
			markFinal(arm.Z)
		}
	}
}

func (c *Checker) openScope() (outer int) {
	outer, c.block = c.block, len(c.scope)
	return outer
}

func (c *Checker) closeScope(outer int) {
	for i := len(c.scope) - 1; i >= c.block; i-- {
		c.names[c.scope[i].local.Name].local = c.scope[i].hidden
	}
	c.scope, c.block = c.scope[:c.block], outer
}

// declare makes a local, which has no name if name is zero. It may not hide one of c.scope[unique:].
func (c *Checker) declare(name scan.Name, at source.Span, t *types.Type, unique int) *ast.Local {
	state := &c.names[name]
	local := c.arena.Local(ast.Local{Span: at, Name: name, Type: t, Index: len(c.declared), Repeat: state.repeats})
	state.repeats++
	c.declared = append(c.declared, local)
	if t.HasRef {
		c.fn.Borrows = true
	}
	if name == 0 {
		return local
	}
	if old := state.local; old != nil && unique < len(c.scope) && old.Index >= c.scope[unique].local.Index {
		c.errors.Add(at, source.Duplicate, "%s is declared twice", c.Text(name)).Note(old.Span, "it is first declared here")
	}
	c.scope = append(c.scope, shadow{local, state.local})
	state.local = local
	return local
}

// fail reports an error in n, which raises no more after that.
func (c *Checker) fail(n *ast.Node, code source.Code, format string, args ...any) *source.Error {
	n.Op, n.Type = ast.Bad, c.Invalid
	return c.errors.Add(n.Span, code, format, args...)
}

// failed reports whether one of n's operands has an error. If so, n has one too.
func (c *Checker) failed(n *ast.Node, operands ...*ast.Node) bool {
	for _, x := range operands {
		if x.Type == c.Invalid {
			n.Op, n.Type = ast.Bad, c.Invalid
			return true
		}
	}
	return false
}

// wrap turns n into a node of the given kind and type whose operand is the old n.
func (c *Checker) wrap(n *ast.Node, op ast.Op, t *types.Type) {
	x := c.arena.Copy(n)
	*n = ast.Node{Span: x.Span, Op: op, Type: t, X: x, Slot: x.Slot, Flags: x.Flags & ast.Effects}
	measure(n)
}

// replace turns n into a copy of another node, in the same place.
func replace(n, with *ast.Node) {
	at, slot := n.Span, n.Slot
	*n = *with
	n.Span, n.Slot = at, slot
}
