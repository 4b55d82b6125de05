package lower

import (
	"mc/mc-lower/ast"
	"mc/mc-lower/types"
)

// location is where a value is kept: in memory at base plus offset, or in the variable base.
type location struct {
	base       value
	offset     int64
	typ        *types.Type
	isVariable bool
}

// part returns the location of something inside p.
func (p location) part(offset int64, t *types.Type) location {
	return location{base: p.base, offset: p.offset + offset, typ: t}
}

func (l *Lowerer) locationOf(local *ast.Local) location {
	return location{base: l.locals[local.Index], typ: local.Type, isVariable: !inMemory(local)}
}

// place evaluates a node that names storage.
func (l *Lowerer) place(n *ast.Node) location {
	switch n.Op {
	case ast.Var:
		return l.locationOf(n.Local)
	case ast.Global:
		return location{base: value{kind: symbol, name: n.Decl.Symbol}, typ: n.Type}
	case ast.Temporary:
		l.declare(n.Local, n.X)
		return l.locationOf(n.Local)
	case ast.Deref:
		return location{base: l.value(n.X), typ: n.Type}
	case ast.Field:
		return l.place(n.X).part(n.X.Offset(int(n.Value)), n.Type)
	}
	array := l.place(n.X)
	if n.Y.Op == ast.Const && n.Y.Value < uint64(array.typ.Len) {
		return array.part(n.X.Offset(int(n.Y.Value)), n.Type)
	}
	array.base = l.steady(array.base, n.Y.Flags)
	offset := l.bounded(n.Y, uint64(array.typ.Len), l.pointer, badIndex, n.Span)
	if n.Type.Size != 1 {
		offset = l.op(l.pointer, "mul", offset, constant(n.Type.Size))
	}
	return location{base: l.op(l.pointer, "add", array.base, offset), offset: array.offset, typ: n.Type}
}

// steady returns a value that stays as v is now, while code with the given effects runs.
func (l *Lowerer) steady(v value, effects ast.Flags) value {
	if v.kind == variable && effects&ast.Assigns != 0 {
		return l.op(v.class, "copy", v)
	}
	return v
}

// operand evaluates n, whose value is needed after code with the given effects has run.
func (l *Lowerer) operand(n *ast.Node, effects ast.Flags) value {
	if n.Type.IsAggregate() && n.IsPlace() && effects&ast.Effects != 0 {
		return l.materialise(n)
	}
	return l.steady(l.value(n), effects)
}

func (l *Lowerer) address(p location) value {
	if p.offset == 0 {
		return p.base
	}
	return l.op(l.pointer, "add", p.base, constant(p.offset))
}

// read returns the scalar at a location, or the address of the aggregate.
func (l *Lowerer) read(p location) value {
	if p.isVariable || p.typ.IsAggregate() {
		return l.address(p)
	}
	return l.op(l.classOf(p.typ), loads[l.storageOf(p.typ)][bit(p.typ.Signed)], l.address(p))
}

// write stores a scalar, or copies the aggregate at the address v.
func (l *Lowerer) write(p location, v value) {
	switch {
	case p.isVariable:
		l.set(p.base, v)
	case !p.typ.IsAggregate():
		l.do(stores[l.storageOf(p.typ)], v, l.address(p))
	case p.typ.Size > 0:
		l.do("blit", v, l.address(p), constant(p.typ.Size))
	}
}

// stored evaluates something that is to be written at p. A store wraps a small integer by itself.
func (l *Lowerer) stored(n *ast.Node, p location) value {
	if !p.isVariable && n.Op == ast.Convert && n.Type.IsInteger() && n.X.Type.IsInteger() && n.Type.Size < 4 {
		return l.integer(n.X, word)
	}
	return l.value(n)
}

// materialise evaluates an aggregate into a new place, and returns its address.
func (l *Lowerer) materialise(n *ast.Node) value {
	p := l.scratch(n.Type)
	l.deliver(n, destination{location: p})
	return p.base
}

// build makes a struct, tuple, array or variant at a location that its parts cannot see.
func (l *Lowerer) build(n *ast.Node, p location) {
	switch n.Op {
	case ast.Repeat:
		if n.X.IsZero() {
			l.zero(p, n.Type.Size)
		} else {
			l.fill(p, n.Type.Elem, n.Type.Len, l.value(n.X))
		}
		return
	case ast.String:
		size := min(int64(len(l.Strings[n.Name]))+1, n.Type.Size)
		l.do("blit", l.stringAt(n.Name), l.address(p), constant(size))
		l.zero(p.part(size, nil), n.Type.Size-size)
		return
	case ast.Variant:
		l.write(p.part(0, l.I32), constant(int64(n.Value)))
	}
	for _, part := range n.List {
		l.deliver(part, destination{location: p.part(n.Offset(part.Slot), part.Type)})
	}
	if n.Type.Kind == types.Array {
		given := n.Offset(len(n.List))
		l.zero(p.part(given, nil), n.Type.Size-given)
	}
}

// unrolled is the most stores that fill makes without a loop.
const unrolled = 8

// fill stores count copies of a value.
func (l *Lowerer) fill(p location, t *types.Type, count int64, v value) {
	if t.Size == 0 {
		return
	}
	if count <= unrolled {
		for i := range count {
			l.write(p.part(i*t.Size, t), v)
		}
		return
	}
	number, cursor := l.construct(), l.newTemp(l.pointer)
	l.opTo(cursor, "copy", l.address(p))
	end := l.op(l.pointer, "add", cursor, constant(count*t.Size))
	again, done := label{"fill", number}, label{"filled", number}
	l.block(again)
	l.write(location{base: cursor, typ: t}, v)
	l.opTo(cursor, "add", cursor, constant(t.Size))
	l.jumpIf(l.compare(notEqual, l.pointer, cursor, end), again, done)
	l.block(done)
}

// zero clears size bytes of memory.
func (l *Lowerer) zero(p location, size int64) {
	for _, t := range []*types.Type{l.Usize, l.U32, l.U16, l.U8} {
		count := size / t.Size
		l.fill(p, t, count, constant(0))
		p.offset, size = p.offset+count*t.Size, size%t.Size
	}
}
