package check

import (
	"math"

	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// statement checks a node whose value, if it has one, is not used.
func (c *Checker) statement(n *ast.Node) { c.expr(n, c.Void) }

// value checks an expression that must have a value, of any type.
func (c *Checker) value(n *ast.Node) {
	c.expr(n, nil)
	c.requireValue(n)
}

func (c *Checker) requireValue(n *ast.Node) {
	if n.Type == c.Void || n.Type == c.Never {
		c.fail(n, source.WrongType, "this has no value")
	}
}

// expect checks an expression and converts it to a type.
func (c *Checker) expect(n *ast.Node, t *types.Type) {
	c.expr(n, t)
	c.coerce(n, t)
}

// expr checks a node. want is the type that it will be converted to: nil if that is open, and Void if its value is
// not used. Only the parts of literals and the branches of control flow are converted here.
func (c *Checker) expr(n *ast.Node, want *types.Type) {
	calls, assigns := c.calls, c.assigns
	switch n.Op {
	case ast.Literal:
		c.literal(n)
	case ast.String:
		n.Type = c.Uptr
	case ast.Name:
		c.name(n)
		if isRawArray(n) {
			c.addressOf(n)
		}
	case ast.Unary:
		c.unary(n)
	case ast.Binary:
		c.binary(n)
	case ast.Cast:
		c.cast(n)
	case ast.Sizeof:
		c.sizeof(n)
	case ast.Borrow:
		c.borrow(n, want)
	case ast.Deref:
		c.deref(n)
	case ast.Field:
		c.field(n)
	case ast.Index:
		c.index(n)
	case ast.Call:
		c.call(n)
	case ast.Compose:
		c.compose(n, want)
	case ast.Repeat:
		c.repeat(n, want)
	case ast.Block:
		c.blockExpr(n, want)
	case ast.If:
		c.ifElse(n, want)
	case ast.Match:
		c.match(n, want)
	case ast.Loop:
		c.loop(n, want)
	case ast.Declare:
		c.variable(n)
	case ast.Let:
		c.let(n)
	case ast.Assign:
		c.assign(n)
	case ast.Break, ast.Continue:
		c.leaveLoop(n)
	case ast.Return:
		c.returnStmt(n)
	case ast.Labeled:
		c.fail(n, source.WrongArguments, "only a declared function takes named arguments")
	default:
		c.fail(n, source.WrongType, "expected a value, found a type")
	}
	if c.calls != calls {
		n.Flags |= ast.Calls
	}
	if c.assigns != assigns {
		n.Flags |= ast.Assigns
	}
	measure(n)
}

func (c *Checker) literal(n *ast.Node) {
	n.Op, n.Flags = ast.Const, n.Flags|ast.Untyped
	switch {
	case n.Tok == scan.Float:
		n.Type = c.F64
	case n.Tok == scan.Single:
		n.Type, n.Flags = c.F32, n.Flags&^ast.Untyped
	case n.Tok == scan.Char:
		n.Type = c.Char
	case n.Tok != scan.Int:
		n.Type, n.Flags = c.Bool, n.Flags&^ast.Untyped
	case n.Value > math.MaxInt64:
		n.Type = c.U64
	default:
		n.Type = c.I64
	}
}

// setConst turns n into a constant.
func setConst(n *ast.Node, t *types.Type, value uint64, flags ast.Flags) {
	*n = ast.Node{Span: n.Span, Slot: n.Slot, Op: ast.Const, Type: t, Value: value, Flags: flags & ast.Untyped}
	measure(n)
}

func (c *Checker) newConst(at source.Span, t *types.Type, value uint64) *ast.Node {
	n := c.arena.New(ast.Const, at)
	setConst(n, t, value, 0)
	return n
}

// local returns the local that a name means here, if any.
func (c *Checker) local(name scan.Name) *ast.Local {
	if c.opcode != nil {
		return nil
	}
	return c.names[name].local
}

// global returns the declaration that n names, if it is a name and no local hides it.
func (c *Checker) global(n *ast.Node) *ast.Decl {
	if n.Op != ast.Name || c.local(n.Name) != nil {
		return nil
	}
	return c.Lookup(n.Name, c.system)
}

// name checks a name used as a value. A raw array is left as a place.
func (c *Checker) name(n *ast.Node) {
	if local := c.local(n.Name); local != nil {
		n.Op, n.Local, n.Type = ast.Var, local, local.Type
		local.LastUse = max(local.LastUse, n.End)
		return
	}
	if argument := c.opcode.argument(n.Name); argument != nil {
		replace(n, argument)
		return
	}
	switch d, text := c.Lookup(n.Name, c.system), c.Text(n.Name); {
	case d == nil:
		c.unknownName(n)
	case d.Kind == ast.FuncDecl:
		c.fail(n, source.WrongType, "%s is a function: call it, or take its address with &%[1]s", text)
	case d.Kind != ast.VarDecl && d.Kind != ast.ConstDecl:
		c.fail(n, source.WrongType, "%s is not a value", text).Note(d.Span, "it is declared here")
	case !c.resolve(d, n.Span):
		n.Op, n.Type = ast.Bad, c.Invalid
	case d.Kind == ast.ConstDecl:
		replace(n, d.Init)
	default:
		n.Op, n.Decl, n.Type = ast.Global, d, d.Type
		d.Use()
	}
}

// headerOf says where the names that programs most often forget to declare come from.
var headerOf = map[string]string{
	"read": "sys", "write": "sys", "open": "sys", "creat": "sys", "close": "sys", "exit": "sys", "strlen": "sys",
	"puts": "sys", "putnum": "sys", "malloc": "alloc", "calloc": "alloc", "realloc": "alloc", "free": "alloc",
	"memcpy": "mem", "memmove": "mem", "memset": "mem", "memcmp": "mem", "strcmp": "mem",
}

func (c *Checker) unknownName(n *ast.Node) {
	text, hint := c.Text(n.Name), ""
	if header := headerOf[text]; header != "" {
		hint = "; #include <" + header + "> declares it"
	}
	c.fail(n, source.UnknownName, "%s is not declared%s", text, hint)
}

func (c *Checker) sizeof(n *ast.Node) {
	x, d := n.X, c.global(n.X)
	switch {
	case x.Op == ast.Name && (d == nil || d.Kind != ast.StructDecl && d.Kind != ast.EnumDecl):
		c.name(x)
	case x.Op <= ast.TupleType || x.Op == ast.Name:
		x.Type = c.valueType(x)
	default:
		c.value(x)
	}
	if !c.failed(n, x) {
		setConst(n, c.I64, uint64(x.Type.Size), ast.Untyped)
	}
}

func (c *Checker) compose(n *ast.Node, want *types.Type) {
	if n.Tok == scan.LBrace {
		c.structLiteral(n)
		return
	}
	count := len(n.List)
	isArray := n.Tok == scan.LBracket
	guided := want != nil && (isArray && want.Kind == types.Array || !isArray && want.Kind == types.Tuple && len(want.Fields) == count)
	parts := make([]*types.Type, count)
	for i, part := range n.List {
		switch {
		case guided && isArray:
			c.expect(part, want.Elem)
		case guided:
			c.expect(part, want.Fields[i].Type)
		default:
			c.value(part)
			if !isArray {
				c.coerce(part, part.Type)
			}
		}
		part.Slot, parts[i] = i, part.Type
	}
	switch {
	case c.failed(n, n.List...):
	case !isArray:
		n.Type = c.complete(c.Tuple(parts), n.Span)
	case guided:
		n.Type = c.arrayOf(want.Elem, int64(count), n.Span)
	case count == 0:
		c.fail(n, source.WrongType, "nothing says what this empty array would hold")
	default:
		n.Type = c.arrayOf(c.coerceAll(n.List, c.join(n.List, nil)), int64(count), n.Span)
	}
}

func (c *Checker) repeat(n *ast.Node, want *types.Type) {
	if want != nil && want.Kind == types.Array {
		c.expect(n.X, want.Elem)
	} else {
		c.value(n.X)
		c.coerce(n.X, n.X.Type)
	}
	switch length := c.arrayLength(n.Y); {
	case c.failed(n, n.X, n.Y):
	case n.X.Type.Moves && length > 1:
		c.fail(n, source.BadMove, "%s moves, so it cannot be repeated", n.X.Type)
	default:
		n.Type = c.arrayOf(n.X.Type, length, n.Span)
	}
}

// namedType returns the struct or enum that n names, laid out, or fails n.
func (c *Checker) namedType(n *ast.Node, kind types.Kind) *types.Type {
	name := c.arena.New(ast.Name, source.Span{Pos: n.Pos, End: n.Pos + source.Pos(len(c.Text(n.Name)))})
	name.Name = n.Name
	t := c.typ(name)
	if t.Kind == kind {
		return t
	}
	n.Op, n.Type = ast.Bad, c.Invalid
	if t != c.Invalid {
		c.fail(name, source.WrongType, "%s is not %s", t, map[types.Kind]string{types.Struct: "a struct", types.Enum: "an enum"}[kind])
	}
	return c.Invalid
}

// labeledFields replaces each "name: x" in n.List by x, checked by check and with its Slot set.
// Unless partial is set, every field of the struct t must be there.
func (c *Checker) labeledFields(n *ast.Node, t *types.Type, partial bool, check func(*ast.Node, *types.Type)) {
	given := make(map[int]source.Span, len(n.List))
	for i, labeled := range n.List {
		name := c.Text(labeled.Name)
		slot, known := t.Members[name]
		fieldType := c.Invalid
		if first, twice := given[slot]; known && twice {
			c.errors.Add(labeled.Span, source.WrongArguments, "field %s is given twice", name).Note(first, "it is first given here")
		}
		if known {
			given[slot], fieldType = labeled.Span, t.Fields[slot].Type
		} else if partial = true; t != c.Invalid {
			c.errors.Add(labeled.Span, source.UnknownName, "%s has no field %s", t, name)
		}
		check(labeled.X, fieldType)
		n.List[i], labeled.X.Slot = labeled.X, slot
	}
	n.Type = t
	for slot := 0; !partial && slot < len(t.Fields); slot++ {
		if _, ok := given[slot]; !ok {
			c.fail(n, source.WrongArguments, "field %s of %s is missing", t.Fields[slot].Name, t)
			return
		}
	}
}

func (c *Checker) structLiteral(n *ast.Node) {
	c.labeledFields(n, c.namedType(n, types.Struct), false, c.expect)
}

// variant checks Enum.Variant, written as selector, with the payload n.List, each part of which check checks.
func (c *Checker) variant(n, selector *ast.Node, check func(*ast.Node, *types.Type)) {
	t := c.namedType(selector.X, types.Enum)
	tag, known := t.Members[c.Text(selector.Name)]
	var fields []types.Field
	n.X, n.Type, n.Value = nil, t, uint64(tag)
	switch {
	case t == c.Invalid:
		n.Op = ast.Bad
	case !known:
		c.fail(n, source.UnknownName, "%s has no variant %s", t, c.Text(selector.Name))
	case len(n.List) != len(n.Fields()):
		c.fail(n, source.WrongArguments, "%s.%s holds %s, not %d", t, t.Variants[tag].Name, plural(len(n.Fields()), "value"), len(n.List))
	default:
		fields = n.Fields()
	}
	for i, part := range n.List {
		if fields == nil {
			check(part, c.Invalid)
		} else {
			check(part, fields[i].Type)
		}
		part.Slot = i
	}
}

// isVariant reports whether n is written as Enum.Variant.
func (c *Checker) isVariant(n *ast.Node) bool {
	if n.Op != ast.Field {
		return false
	}
	d := c.global(n.X)
	return d != nil && d.Kind == ast.EnumDecl
}

func (c *Checker) variantValue(n, selector *ast.Node) {
	n.Op = ast.Variant
	c.variant(n, selector, c.expect)
	if n.Op != ast.Bad && !n.Type.IsAggregate() {
		setConst(n, n.Type, n.Value, 0)
	}
}
