package check

import (
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

func (c *Checker) basicType(keyword scan.Kind) *types.Type {
	return [...]*types.Type{
		c.Void, c.Never, c.Bool, c.Char, c.U8, c.U16, c.U32, c.U64, c.I8, c.I16, c.I32, c.I64, c.Usize, c.Isize, c.Uptr, c.F32, c.F64,
	}[keyword-scan.Void]
}

// typ returns a written type, laid out.
func (c *Checker) typ(n *ast.Node) *types.Type { return c.complete(c.shape(n), n.Span) }

// valueType is typ for the type of something that holds a value.
func (c *Checker) valueType(n *ast.Node) *types.Type { return c.complete(c.valueShape(n), n.Span) }

func (c *Checker) valueShape(n *ast.Node) *types.Type {
	t := c.shape(n)
	if t == c.Void || t == c.Never {
		c.errors.Add(n.Span, source.WrongType, "%s has no values; only a function's result can have that type", t)
		return c.Invalid
	}
	return t
}

// shape returns a written type without laying it out, so that a struct can hold a reference to its own kind.
func (c *Checker) shape(n *ast.Node) *types.Type {
	switch n.Op {
	case ast.BasicType:
		return c.basicType(n.Tok)
	case ast.Name:
		if d := c.Lookup(n.Name, c.system); d == nil {
			c.errors.Add(n.Span, source.UnknownName, "there is no type %s%s", c.Text(n.Name), typeHints[c.Text(n.Name)])
		} else if d.Kind == ast.StructDecl || d.Kind == ast.EnumDecl {
			return d.Type
		} else {
			c.errors.Add(n.Span, source.WrongType, "%s is not a type", c.Text(n.Name)).Note(d.Span, "it is declared here")
		}
	case ast.RefType:
		if n.X.Type = c.valueShape(n.X); n.X.Type != c.Invalid {
			if !n.X.Type.LaidOut {
				c.pending = append(c.pending, n.X)
			} else if c.complete(n.X.Type, n.X.Span) == c.Invalid {
				break
			}
			return c.Ref(n.X.Type, n.Is(ast.Mutable))
		}
	case ast.ArrayType:
		if elem, length := c.valueShape(n.X), c.arrayLength(n.Y); elem != c.Invalid && n.Y.Op != ast.Bad {
			return c.Array(elem, length)
		}
	case ast.TupleType:
		parts := make([]*types.Type, len(n.List))
		for i, part := range n.List {
			if parts[i] = c.valueShape(part); parts[i] == c.Invalid {
				return c.Invalid
			}
		}
		return c.Tuple(parts)
	default:
		c.errors.Add(n.Span, source.WrongType, "expected a type")
	}
	return c.Invalid
}

var typeHints = map[string]string{
	"int": "; C's int is i32", "long": "; C's long is isize", "float": "; use f32", "double": "; use f64", "size_t": "; use usize",
}

// complete lays t out if need be, and returns it, or Invalid if it cannot be.
func (c *Checker) complete(t *types.Type, at source.Span) *types.Type {
	if !t.LaidOut {
		if t.Name != "" {
			if !c.resolve(c.globals[c.Names.Find(t.Name)], at) || !t.LaidOut {
				return c.Invalid
			}
		} else {
			ok := true
			t.Parts(func(part *types.Type) { ok = ok && c.complete(part, at) != c.Invalid })
			if !ok {
				return c.Invalid
			}
			c.LayOut(t)
		}
	}
	switch {
	case t.Size > types.MaxSize:
		c.errors.Add(at, source.OverLimit, "%s is larger than the limit of 1 GiB", t)
	case t.Depth > types.MaxDepth:
		c.errors.Add(at, source.OverLimit, "this type is nested more than %d deep", types.MaxDepth)
	default:
		return t
	}
	return c.Invalid
}

// members gives a struct its fields or an enum its variants.
func (c *Checker) members(d *ast.Decl) {
	t := d.Type
	for i, member := range d.Members {
		name := c.Text(member.Name)
		if first, seen := t.Members[name]; seen {
			c.errors.Add(member.Span, source.Duplicate, "%s has %s twice", t, name).Note(d.Members[first].Span, "the first is here")
		}
		t.Members[name] = i
		if d.Kind == ast.StructDecl {
			t.Fields = append(t.Fields, types.Field{Name: name, Type: c.valueType(member.X)})
			continue
		}
		variant := types.Variant{Name: name}
		for _, part := range member.List {
			variant.Fields = append(variant.Fields, types.Field{Type: c.valueType(part)})
		}
		t.Variants = append(t.Variants, variant)
	}
	if d.Kind == ast.EnumDecl && len(d.Members) == 0 {
		c.errors.Add(d.Span, source.BadDeclaration, "an enum needs a variant")
	}
	c.LayOut(t)
	c.complete(t, d.Span)
}

// integerConstant checks that n is a constant from 0 to limit, and returns it, or 0 after an error.
func (c *Checker) integerConstant(n *ast.Node, what string, limit uint64) int64 {
	c.value(n)
	switch {
	case n.Op == ast.Bad:
	case n.Op != ast.Const || !n.Type.IsInteger():
		c.notConstant(n, what+" must be a constant integer")
	case n.Value > limit:
		c.fail(n, source.OverLimit, "%s must be from 0 to %d", what, limit)
	default:
		return int64(n.Value)
	}
	return 0
}

func (c *Checker) arrayLength(n *ast.Node) int64 {
	return c.integerConstant(n, "an array's length", types.MaxSize)
}

func (c *Checker) arrayOf(elem *types.Type, length int64, at source.Span) *types.Type {
	if elem == c.Invalid {
		return elem
	}
	return c.complete(c.Array(elem, length), at)
}

// rawArray returns the type of "elem name[length] = initial", where either of the two may be nil.
func (c *Checker) rawArray(at source.Span, elem *types.Type, length, initial *ast.Node) *types.Type {
	switch {
	case elem.HasRef:
		c.errors.Add(at, source.BadDeclaration, "a raw array cannot hold references; use [%s; N]", elem)
	case length != nil:
		if n := c.arrayLength(length); length.Op != ast.Bad {
			return c.arrayOf(elem, n, at)
		}
	case initial != nil && initial.Op == ast.Braces:
		return c.arrayOf(elem, int64(len(initial.List)), at)
	case initial != nil && initial.Op == ast.String:
		return c.arrayOf(elem, int64(len(c.Strings[initial.Name]))+1, at)
	default:
		c.errors.Add(at, source.BadDeclaration, "this array needs a length, or an initialiser in braces")
	}
	return c.Invalid
}

// initialiser checks the first value of a variable.
func (c *Checker) initialiser(n *ast.Node, t *types.Type, rawArray bool) {
	switch {
	case t == c.Invalid:
		n.Op, n.Type = ast.Bad, t
	case n.Op == ast.Braces:
		n.Op, n.Type = ast.Compose, t
		for i, element := range n.List {
			c.expect(element, t.Elem)
			element.Slot = i
		}
		if int64(len(n.List)) > t.Len {
			c.fail(n.List[t.Len], source.WrongArguments, "the array has room for %d, and is given %d", t.Len, len(n.List))
		}
	case rawArray && n.Op == ast.String && t.Elem.Kind == types.Int && t.Elem.Size == 1:
		n.Type = t
		if int64(len(c.Strings[n.Name])) > t.Len {
			c.fail(n, source.WrongArguments, "the array has room for %d, and is given %d", t.Len, len(c.Strings[n.Name]))
		}
	default:
		c.expect(n, t)
	}
}
