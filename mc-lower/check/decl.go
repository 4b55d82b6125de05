package check

import (
	"slices"

	"mc/lib/target"
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// maxDependencyDepth is how many declarations may wait for one another, each using one that comes later.
const maxDependencyDepth = 200

// Declarations checks everything outside the bodies of functions.
func Declarations(stream *scan.Stream, decls []*ast.Decl, t target.Target, errors *source.Errors) *Program {
	p := &Program{Stream: stream, Universe: types.NewUniverse(t.Arch), Target: t, globals: make([]*ast.Decl, stream.Names.Count())}
	p.builtins = builtinsIn(&stream.Names)
	c := p.NewChecker(new(ast.Arena), errors)
	for _, d := range decls {
		c.enter(d)
	}
	for _, d := range decls {
		c.resolve(d, d.Span)
	}
	for _, written := range p.pending {
		c.complete(written.Type, written.Span)
	}
	for _, d := range decls {
		if chosen := c.Lookup(d.Name, d.System); chosen != d {
			c.redeclare(chosen, d)
		} else {
			p.Decls = append(p.Decls, d)
		}
	}
	for _, d := range p.Decls {
		c.linkage(d)
		if d.Kind == ast.VarDecl && d.Init != nil {
			c.globalValue(d)
		}
	}
	c.sections()
	c.lifecycle()
	return p
}

// enter puts a declaration in scope. A definition is chosen over a mere declaration, and anything in the program
// over anything in a built-in header.
func (c *Checker) enter(d *ast.Decl) {
	switch d.Kind {
	case ast.StructDecl:
		d.Type = c.Named(types.Struct, c.Text(d.Name))
	case ast.EnumDecl:
		d.Type = c.Named(types.Enum, c.Text(d.Name))
	}
	slot := &c.globals[d.Name]
	if old := *slot; old != nil && old.System != d.System {
		if !d.System {
			d.Hides, *slot = old, d
			return
		}
		slot = &old.Hides
	}
	if old := *slot; old == nil {
		*slot = d
	} else if !old.IsDefinition() && d.IsDefinition() {
		d.Hides, *slot = old.Hides, d
	}
}

// redeclare checks a further declaration of something.
func (c *Checker) redeclare(chosen, d *ast.Decl) {
	name := c.Text(d.Name)
	switch {
	case d.System:
	case d.IsDefinition():
		c.errors.Add(d.Span, source.Duplicate, "%s is defined twice", name).Note(chosen.Span, "it is first defined here")
	case d.Kind != chosen.Kind || d.RawArray != chosen.RawArray || !sameType(chosen, d):
		c.errors.Add(d.Span, source.Duplicate, "this declaration of %s differs from another", name).Note(chosen.Span, "the other is here")
	default:
		chosen.Modifiers |= d.Modifiers &^ ast.Extern
	}
}

func sameType(a, b *ast.Decl) bool {
	if a.RawArray && a.Type.Kind == types.Array && b.Type.Kind == types.Array && (a.Len == nil || b.Len == nil) {
		return a.Type.Elem == b.Type.Elem
	}
	return a.Type == b.Type && a.Variadic == b.Variadic && slices.Equal(a.Params, b.Params)
}

// resolve works out a declaration's type or value, if that is not known yet. use is what needs it.
func (c *Checker) resolve(d *ast.Decl, use source.Span) bool {
	switch {
	case d.Progress == ast.Checked:
		return true
	case d.Progress == ast.Checking:
		c.errors.Add(use, source.Cycle, "%s is defined in terms of itself", c.Text(d.Name)).Note(d.Span, "its definition starts here")
		return false
	case c.depth == maxDependencyDepth:
		c.errors.Add(use, source.OverLimit, "more than %d declarations wait for one another; declare each before its use", c.depth)
		return false
	}
	system := c.system
	d.Progress, c.system = ast.Checking, d.System
	c.depth++
	switch d.Kind {
	case ast.FuncDecl:
		c.signature(d)
	case ast.VarDecl:
		c.globalType(d)
	case ast.ConstDecl:
		c.constant(d)
	case ast.StructDecl, ast.EnumDecl:
		c.members(d)
	}
	c.depth--
	d.Progress, c.system = ast.Checked, system
	return true
}

func (c *Checker) signature(d *ast.Decl) {
	d.Type = c.typ(d.TypeExpr)
	d.Params = make([]*types.Type, len(d.Members))
	for i, param := range d.Members {
		d.Params[i] = c.valueType(param.X)
	}
	d.IsEntry = !d.Has(ast.Static) && c.fitsEntry(d)
}

func (c *Checker) globalType(d *ast.Decl) {
	d.Type = c.valueType(d.TypeExpr)
	switch {
	case d.RawArray && d.Len == nil && d.Has(ast.Extern):
		d.Type = c.arrayOf(d.Type, 0, d.Span)
	case d.RawArray:
		d.Type = c.rawArray(d.Span, d.Type, d.Len, d.Init)
	}
	if d.Type.HasRef {
		c.errors.Add(d.Span, source.BadDeclaration, "a global cannot hold a reference; use uptr")
		d.Type = c.Invalid
	}
}

func (c *Checker) constant(d *ast.Decl) {
	c.operand(d.Init)
	if n := d.Init; n.Op != ast.Bad && !isConstant(n) {
		c.notConstant(n, "#define takes a constant number, string or address")
	}
	d.Type = d.Init.Type
}

func (c *Checker) notConstant(n *ast.Node, message string) {
	if n.Op == ast.Binary && n.X.Op == ast.Const && n.Y.Op == ast.Const {
		message = "division by zero in a constant"
		if n.Tok == scan.Shl || n.Tok == scan.Shr {
			message = "a shift count must be from 0 to 63"
		}
	}
	c.fail(n, source.NotConstant, "%s", message)
}

// maxRepeatedData bounds what [x; n] may add to a file's initialised data, each byte of which is spelled out.
const maxRepeatedData = 16 << 20

func (c *Checker) globalValue(d *ast.Decl) {
	c.system = d.System
	c.initialiser(d.Init, d.Type, d.RawArray)
	c.requireData(d.Init, 1)
}

// requireData checks that the linker can work n out. The output will hold the given number of copies.
func (c *Checker) requireData(n *ast.Node, copies int64) {
	switch n.Op {
	case ast.Bad, ast.Const, ast.String, ast.Address:
	case ast.Compose, ast.Variant:
		for _, part := range n.List {
			c.requireData(part, copies)
		}
	case ast.Repeat:
		if n.X.IsZero() {
			return
		}
		if c.repeated += n.Type.Size * copies; c.repeated > maxRepeatedData {
			c.fail(n, source.OverLimit, "repeated values make more than 16 MiB of initialised data")
			return
		}
		c.requireData(n.X, 0) // the size above includes it
	case ast.Convert:
		if (n.X.Op != ast.String && n.X.Op != ast.Address) || !n.Type.IsInteger() || n.Type.Size < c.Uptr.Size {
			c.notConstant(n.X, "the initialiser of a global must be constant")
		}
	default:
		c.notConstant(n, "the initialiser of a global must be constant")
	}
}

// linkage checks a declaration's modifiers and chooses its symbol.
func (c *Checker) linkage(d *ast.Decl) {
	d.Symbol = c.Text(d.Name)
	// A header's function that the program replaces, and a private name that would capture a header's reference, step aside.
	if d.Replaced = c.globals[d.Name] != d; d.Replaced && d.IsDefinition() {
		d.Symbol += ".sys"
	} else if d.Has(ast.Static) && d.Hides != nil && !d.Hides.IsDefinition() {
		d.Symbol += ".local"
	}
	if d.Stack != nil {
		c.integerConstant(d.Stack, "a stack size", types.MaxSize)
	}
	problem := ""
	switch {
	case d.Has(ast.Static) && d.Has(ast.Extern|ast.Weak|ast.Hidden):
		problem = "is static, so it cannot be extern, weak or hidden"
	case d.Has(ast.Static|ast.Inline) && !d.IsDefinition():
		problem = "is static or inline, but is never defined"
	case d.Has(ast.Extern) && (d.Body != 0 || d.Init != nil):
		problem = "is extern, so it cannot be defined here"
	case d.Kind == ast.VarDecl && (d.Has(ast.Inline|ast.Naked) || d.Stack != nil):
		problem = "is a variable, and only a function can be inline, be naked or state its stack"
	case d.Kind == ast.FuncDecl && d.Has(ast.ReadOnly):
		problem = "is a function, and only a variable can be const"
	default:
		return
	}
	c.errors.Add(d.Span, source.BadDeclaration, "%s %s", c.Text(d.Name), problem)
}
