package check

import (
	"mc/mc-lower/ast"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

func isRawArray(n *ast.Node) bool {
	return n.Op == ast.Var && n.Local.RawArray || n.Op == ast.Global && n.Decl.RawArray
}

// storage checks an expression whose storage is wanted, so a raw array does not stand for its address.
func (c *Checker) storage(n *ast.Node, want *types.Type) {
	if n.Op == ast.Name {
		c.name(n)
		measure(n)
		return
	}
	c.expr(n, want)
	c.requireValue(n)
}

// givePlace puts a value that has no place in a temporary.
func (c *Checker) givePlace(n *ast.Node) {
	if n.IsPlace() || n.Type == c.Invalid {
		return
	}
	c.coerce(n, n.Type)
	c.wrap(n, ast.Temporary, n.Type)
	n.Local = c.declare(0, n.Span, n.Type, 0)
}

// followReferences makes n the place that it names or, through any number of references, refers to.
func (c *Checker) followReferences(n *ast.Node) {
	for c.givePlace(n); n.Type.Kind == types.Ref; {
		c.wrap(n, ast.Deref, c.complete(n.Type.Elem, n.Span))
	}
}

func (c *Checker) deref(n *ast.Node) {
	c.value(n.X)
	switch {
	case c.failed(n, n.X):
	case n.X.Type == c.Uptr:
		c.fail(n, source.WrongType, "an uptr does not say what it points to: use ld8 to ld64 and st8 to st64, or cast it to a reference")
	case n.X.Type.Kind != types.Ref:
		c.fail(n, source.WrongType, "'*' needs a reference, not %s", n.X.Type)
	default:
		c.givePlace(n.X)
		n.Type = c.complete(n.X.Type.Elem, n.Span)
	}
}

func (c *Checker) field(n *ast.Node) {
	if c.isVariant(n) {
		c.variantValue(n, c.arena.Copy(n))
		return
	}
	c.value(n.X)
	c.followReferences(n.X)
	t := n.X.Type
	index, known := t.Members[c.Text(n.Name)]
	switch {
	case c.failed(n, n.X):
	case t.Kind == types.Struct && known:
		n.Value, n.Type = uint64(index), t.Fields[index].Type
	case t.Kind == types.Tuple && n.Name == 0 && n.Value < uint64(len(t.Fields)):
		n.Type = t.Fields[n.Value].Type
	case n.Name == 0:
		c.fail(n, source.UnknownName, "%s has no part %d", t, n.Value)
	default:
		c.fail(n, source.UnknownName, "%s has no field %s", t, c.Text(n.Name))
	}
}

func (c *Checker) index(n *ast.Node) {
	c.storage(n.X, nil)
	c.followReferences(n.X)
	c.value(n.Y)
	switch t := n.X.Type; {
	case c.failed(n, n.X, n.Y):
	case t == c.Uptr:
		c.fail(n, source.WrongType, "an uptr cannot be indexed: add a byte offset, and use ld8 to ld64 or st8 to st64")
	case t.Kind != types.Array:
		c.fail(n, source.WrongType, "only an array can be indexed, not %s", t)
	case n.X.Op == ast.Global && n.X.Decl.Has(ast.Extern) && isRawArray(n.X) && n.X.Decl.Len == nil:
		c.fail(n, source.WrongType, "this array cannot be indexed, since its length is not declared")
	case !n.Y.Type.IsInteger():
		c.fail(n.Y, source.WrongType, "an index must be an integer, not %s", n.Y.Type)
		c.failed(n, n.Y)
	default:
		n.Type = t.Elem
	}
}

// keepInMemory notes that a place's address is taken.
func keepInMemory(place *ast.Node) {
	if root := place.Owner(); root.Op == ast.Var || root.Op == ast.Temporary {
		root.Local.InMemory = true
	}
}

func (c *Checker) borrow(n *ast.Node, want *types.Type) {
	if d := c.global(n.X); d != nil && d.Kind == ast.FuncDecl {
		d.Use()
		n.Op, n.Decl, n.X, n.Type = ast.Address, d, nil, c.Uptr
		return
	}
	var elem *types.Type
	if want != nil && want.Kind == types.Ref {
		elem = want.Elem
	}
	c.storage(n.X, elem)
	if elem != nil && !n.X.IsPlace() {
		c.coerce(n.X, elem)
	}
	c.givePlace(n.X)
	if c.failed(n, n.X) {
		return
	}
	if n.Is(ast.Mutable) {
		c.requireWritable(n.X, n.Span, "borrow exclusively")
	}
	keepInMemory(n.X)
	c.references++
	n.Type = c.complete(c.Ref(n.X.Type, n.Is(ast.Mutable)), n.Span)
}

// requireWritable checks that a place may be changed.
func (c *Checker) requireWritable(place *ast.Node, at source.Span, action string) {
	root := place.Owner()
	if root.Op == ast.Global && root.Decl.Has(ast.ReadOnly) {
		c.errors.Add(at, source.NotWritable, "cannot %s %s, which is const", action, c.Text(root.Decl.Name)).
			Note(root.Decl.Span, "it is declared here")
	}
	for ; root.Op == ast.Deref; root = root.X.Owner() {
		if !root.X.Type.Mut {
			c.errors.Add(at, source.NotWritable, "cannot %s what lies behind the shared reference %s; that takes &mut", action, root.X.Type)
			return
		}
	}
}

// addressOf turns a place into its address, outside the checked world.
func (c *Checker) addressOf(n *ast.Node) {
	keepInMemory(n)
	offset, root := int64(0), n
	for ; ; root = root.X {
		if root.Op == ast.Field {
			offset += root.X.Offset(int(root.Value))
		} else if root.Op == ast.Index && root.Y.Op == ast.Const && root.Y.Value < uint64(root.X.Type.Len) {
			offset += root.X.Offset(int(root.Y.Value))
		} else {
			break
		}
	}
	if root.Op == ast.Global {
		replace(n, &ast.Node{Op: ast.Address, Decl: root.Decl, Value: uint64(offset), Type: c.Uptr})
		measure(n)
		return
	}
	c.wrap(n, ast.AddressOf, c.Uptr)
}

// toAddress turns a reference into an uptr.
func (c *Checker) toAddress(n *ast.Node) {
	if n.Op == ast.Borrow {
		c.references-- // no borrow begins
		replace(n, n.X)
	} else {
		c.givePlace(n)
		c.wrap(n, ast.Deref, n.Type.Elem)
	}
	c.addressOf(n)
}
