package lower

import (
	"cmp"
	"fmt"
	"slices"

	"mc/lib/ir"
	"mc/mc-lower/ast"
	"mc/mc-lower/types"
)

func (u *Unit) appendLinkage(b []byte, d *ast.Decl) []byte {
	switch {
	case d.Has(ast.Static):
	case d.Has(ast.Inline):
		b = append(b, "hidden comdat "...)
	case d.Has(ast.Weak) && d.Has(ast.Hidden):
		b = append(b, "weak hidden "...)
	case d.Has(ast.Weak):
		b = append(b, "weak "...)
	case d.Has(ast.Hidden):
		b = append(b, "hidden "...)
	default:
		b = append(b, "export "...)
	}
	s := d.Section
	switch {
	case !d.IsDefinition():
		return b
	case s == nil && d.Has(ast.ReadOnly), s != nil && s.Name == ".rodata" && !s.Code:
		return append(b, readOnly...)
	case s == nil:
		return b
	}
	b = ir.AppendString(append(b, "section "...), s.Name)
	switch {
	case s.Code:
		return append(b, ` "ax" `...)
	case s.ZeroFilled:
		return append(b, ` "aw" "nobits" `...)
	case s.Writable:
		return append(b, ` "aw" `...)
	}
	return append(b, ` "a" `...)
}

const readOnly = `section ".rodata" `

// dataWriter writes the items of one definition.
type dataWriter struct {
	*Unit
	text      []byte
	offset    int64 // how much is written
	lineStart int
	letter    byte // of the item being written, if another number may join it
}

func (u *Unit) appendData(b []byte, d *ast.Decl) []byte {
	align := max(d.Align, d.Type.Align)
	if d.Section == nil { // a named section is often a table, which padding would break
		align = alignOf(d.Type, d.RawArray)
	}
	w := dataWriter{Unit: u, lineStart: len(b)}
	w.text = fmt.Appendf(u.appendLinkage(b, d), "data $%s = align %d {", d.Symbol, align)
	if d.Init != nil {
		w.constant(d.Init, 0)
	}
	w.padTo(d.Type.Size)
	return append(w.text, " }\n"...)
}

// item starts a value of the given type and size, on a new line if this one is full.
func (w *dataWriter) item(letter byte, size int64) {
	const width = 100
	isFull := len(w.text)-w.lineStart > width
	if letter != w.letter || letter == 'z' || isFull {
		if w.letter != 0 {
			w.text = append(w.text, ',')
		}
		if isFull {
			w.lineStart = len(w.text)
			w.text = append(w.text, '\n', '\t', letter)
		} else {
			w.text = append(w.text, ' ', letter)
		}
	}
	w.text, w.letter, w.offset = append(w.text, ' '), letter, w.offset+size
}

func (w *dataWriter) padTo(offset int64) {
	if gap := offset - w.offset; gap > 0 {
		w.item('z', gap)
		w.text = constant(gap).appendTo(w.text)
	}
}

// constant writes a constant at an offset. Zeros are left for padTo.
func (w *dataWriter) constant(n *ast.Node, offset int64) {
	t := n.Type
	switch n.Op {
	case ast.Repeat:
		if t.Size > 0 && !n.X.IsZero() {
			for i := range t.Len {
				w.constant(n.X, offset+i*t.Elem.Size)
			}
		}
	case ast.Compose, ast.Variant:
		if n.Op == ast.Variant {
			w.constant(&ast.Node{Op: ast.Const, Type: w.I32, Value: n.Value}, offset)
		}
		slices.SortFunc(n.List, func(a, b *ast.Node) int { return cmp.Compare(a.Slot, b.Slot) })
		for _, part := range n.List {
			w.constant(part, offset+n.Offset(part.Slot))
		}
	case ast.Convert: // of an address, to an integer at least as wide
		w.constant(n.X, offset)
	default:
		if !n.IsZero() {
			w.padTo(offset)
			w.scalar(n)
		}
	}
}

func (w *dataWriter) scalar(n *ast.Node) {
	t := n.Type
	if t.Kind == types.Array {
		w.item('b', int64(len(w.Strings[n.Name])))
		w.text = ir.AppendString(w.text, w.Strings[n.Name])
		return
	}
	w.item(w.storageOf(t), t.Size)
	switch {
	case t.Kind == types.Float:
		w.text = value{kind: floating, class: w.classOf(t), number: int64(n.Value)}.appendTo(w.text)
		return
	case n.Op == ast.Const:
		w.text = constant(int64(n.Value)).appendTo(w.text)
		return
	case n.Op == ast.String:
		w.text = w.stringAt(n.Name).appendTo(w.text)
	default:
		w.text = ir.AppendSymbol(w.text, n.Decl.Symbol)
	}
	if n.Value != 0 {
		w.text = fmt.Appendf(w.text, " + %d", int64(n.Value))
	}
}
