package check

import (
	"slices"

	"mc/mc-lower/ast"
	"mc/mc-lower/source"
)

func (c *Checker) call(n *ast.Node) {
	callee := n.X
	if c.isVariant(callee) {
		c.variantValue(n, callee)
		return
	}
	c.calls++
	d, b := c.global(callee), c.builtin(callee)
	switch {
	case d != nil && d.Kind == ast.FuncDecl && c.resolve(d, callee.Span):
		c.callFunction(n, d)
		return
	case d != nil && d.Kind == ast.OpcodeDecl:
		c.expandOpcode(n, d)
		return
	case b.check != nil && (len(n.List) < b.min || len(n.List) > b.max):
		c.fail(n, source.WrongArguments, "the arguments do not fit %s%s", c.Text(callee.Name), b.usage)
		return
	case b.check != nil:
		n.X = nil
		b.check(c, n)
		return
	}
	c.value(callee)
	if callee.Type != c.Invalid {
		c.fail(callee, source.WrongType, "this is %s, not a function; to call an address, use callp", callee.Type)
	}
	c.failed(n, callee)
}

// C's functions that never return, however a program declares them.
var exits = []string{"exit", "_exit", "_Exit", "abort"}

func (c *Checker) callFunction(n *ast.Node, d *ast.Decl) {
	d.Use()
	n.Decl, n.Type = d, d.Type
	if d.Type.HasRef {
		c.references++
	}
	name := c.Text(d.Name)
	if d.Body == 0 && slices.Contains(exits, name) {
		n.Type = c.Never
	}
	if d.Replaced && d.Body == 0 && !d.Has(ast.Weak) { // a weak one is meant to be the program's
		c.requireCompatible(c.globals[d.Name], d)
	}
	positional := 0
	for ; positional < len(n.List) && n.List[positional].Op != ast.Labeled; positional++ {
		argument := n.List[positional]
		if positional < len(d.Params) {
			c.expect(argument, d.Params[positional])
		} else {
			c.promote(argument)
		}
		argument.Slot = positional
	}
	if positional < len(n.List) && !c.namedArguments(n, d, positional) {
		return
	}
	if len(n.List) < len(d.Params) || len(n.List) > len(d.Params) && !d.Variadic {
		atLeast := ""
		if d.Variadic {
			atLeast = "at least "
		}
		c.fail(n, source.WrongArguments, "%s takes %s%s, not %d", name, atLeast, plural(len(d.Params), "argument"), len(n.List)).
			Note(d.Span, "it is declared here")
	}
}

// requireCompatible checks that what the program has under the name of a function that a built-in header calls,
// and that the linker will take for it, could be that function.
func (c *Checker) requireCompatible(own, called *ast.Decl) {
	if own.Symbol == called.Symbol && own.IsDefinition() && (own.Kind == ast.VarDecl || own.Kind == ast.FuncDecl && len(own.Params) != len(called.Params)) {
		c.errors.Add(own.Span, source.Duplicate, "a header calls C's %s, and would get this instead; make it static, or rename it", own.Symbol).
			Note(called.Span, "the header declares it here")
	}
}

// namedArguments checks the arguments from the first named one on.
func (c *Checker) namedArguments(n *ast.Node, d *ast.Decl, first int) bool {
	open := map[string]int{}
	for slot := first; slot < len(d.Members); slot++ {
		open[c.Text(d.Members[slot].Name)] = slot
	}
	for i := first; i < len(n.List); i++ {
		argument := n.List[i]
		name := c.Text(argument.Name)
		slot, ok := open[name]
		switch {
		case argument.Op != ast.Labeled:
			c.fail(argument, source.WrongArguments, "an argument after a named one needs a name too")
		case ok:
			delete(open, name)
			c.expect(argument.X, d.Params[slot])
			n.List[i], argument.X.Slot = argument.X, slot
			continue
		case slices.ContainsFunc(d.Members, func(param *ast.Node) bool { return param.Name == argument.Name }):
			c.fail(argument, source.WrongArguments, "argument %s is given twice", name)
		default:
			c.fail(argument, source.WrongArguments, "%s has no parameter %s", c.Text(d.Name), name).Note(d.Span, "it is declared here")
		}
		return !c.failed(n, argument)
	}
	return true
}
