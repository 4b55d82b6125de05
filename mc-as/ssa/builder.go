package ssa

import (
	"math"
	"math/bits"
	"slices"

	"mc/lib/mem"
	"mc/mc-as/arena"
)

// valueTable finds a value by what it computes.
type valueTable struct {
	slots []Value
	used  int
}

// slot returns where the value that computes the same as in is kept, or else an empty place for it.
func (t *valueTable) slot(f *Func, in *Inst) *Value {
	if 2*t.used >= len(t.slots) {
		old := f.Values.Copy(t.slots...)
		t.slots = arena.Resize(t.slots, 4*len(old))
		for _, v := range old {
			if v != 0 {
				*t.probe(f, &f.Insts[v]) = v
			}
		}
	}
	slot := t.probe(f, in)
	if *slot == 0 {
		t.used++
	}
	return slot
}

func (t *valueTable) probe(f *Func, in *Inst) *Value {
	const odd = 0x9e3779b97f4a7c15
	hash := (uint64(in.A)<<32 | uint64(in.B)) * odd
	hash = (bits.RotateLeft64(hash, 29) ^ uint64(in.Imm)) * odd
	hash = (bits.RotateLeft64(hash, 29) ^ uint64(in.C)<<24 ^ uint64(in.Op)<<16 ^ uint64(in.Class)<<8 ^ uint64(in.Aux)) * odd
	// The first try follows the latest operand, so that a pass over a huge function moves through the table in order.
	for i := 4*uint64(max(in.A, in.B)) + hash>>62; ; i += hash>>32 | 1 {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		old := &f.Insts[*slot]
		if *slot == 0 || old.Imm == in.Imm && old.Op == in.Op && old.A == in.A && old.B == in.B && old.C == in.C &&
			old.Class == in.Class && old.Aux == in.Aux {
			return slot
		}
	}
}

// Unplaced returns the one value of an operation that stands in no block.
func (f *Func) Unplaced(in Inst) Value {
	slot := f.unplaced.slot(f, &in)
	if *slot == 0 {
		*slot = f.NewValue(in)
	}
	return *slot
}

// Const returns the constant with the given bits.
func (f *Func) Const(class Class, n int64) Value {
	return f.Unplaced(Inst{Op: Const, Class: class, Imm: class.Wrap(n), Bits: uint8(bits.Len64(class.Unsigned(n)))})
}

// Float returns the floating-point constant nearest to x.
func (f *Func) Float(class Class, x float64) Value {
	if class == S {
		return f.Const(S, int64(math.Float32bits(float32(x))))
	}
	return f.Const(D, int64(math.Float64bits(x)))
}

// Address returns a Symbol, Slot, ArgArea, CallArea or Table.
func (f *Func) Address(op Op, imm int64, access Access) Value {
	return f.Unplaced(Inst{Op: op, Class: f.Pointer, Aux: uint8(access), Imm: imm})
}

// Builder fills one block at a time. It simplifies what it is given, so its methods may return an earlier value.
type Builder struct {
	*Func
	Block BlockID
	Line  int32

	list  []Value
	dom   *Dominators // set if equal computations are to be shared
	table valueTable
	depth int // of rules that build from rules
}

// NewBuilder returns a builder for blocks in any order.
func NewBuilder(f *Func) *Builder { return &Builder{Func: f, list: arena.List[Value](f.Arena, 64)} }

// NewSharingBuilder returns a builder that reuses a computation from a dominating block instead of repeating it.
// It must visit blocks in the order of the dominator tree's Walk.
func NewSharingBuilder(f *Func) *Builder {
	b, size := NewBuilder(f), 0
	b.dom = f.Dominators()
	for _, id := range b.dom.Walk {
		size += len(f.Blocks[id].Insts)
	}
	b.table.slots = arena.Make[Value](f.Arena, 4<<bits.Len(uint(size)))
	return b
}

// Start begins a new list of instructions for a block.
func (b *Builder) Start(block BlockID) { b.Block, b.list = block, b.list[:0] }

// Resume goes on at the end of a block's instructions.
func (b *Builder) Resume(block BlockID) {
	b.Block, b.list = block, append(b.list[:0], b.Blocks[block].Insts...)
}

// Finish gives the block its new list.
func (b *Builder) Finish() {
	block := &b.Blocks[b.Block]
	block.Insts = b.Values.Append(block.Insts[:0], b.list...)
}

// Insert puts the new list into the block's old one, at the given index.
func (b *Builder) Insert(at int) {
	block := &b.Blocks[b.Block]
	block.Insts = slices.Insert(block.Insts, at, b.list...)
}

// Keep lists a value as it is.
func (b *Builder) Keep(v Value) {
	b.Insts[v].Block = b.Block
	b.list = mem.Append(b.list, v)
}

// Emit returns a value that computes in.
func (b *Builder) Emit(in Inst) Value { return b.Redo(0, in) }

// Redo is Emit for an instruction that v was. It reuses v if it can, and otherwise replaces it.
func (b *Builder) Redo(v Value, in Inst) Value {
	b.depth++
	same := b.fold(&in)
	b.depth--
	var slot *Value
	if same == 0 && b.dom != nil && (in.Op.IsPure() || in.Op == Load && in.Imm != in.Offset()) {
		// An entry that does not dominate this block dominates no later one either, so it can be overwritten.
		if slot = b.table.slot(b.Func, &in); *slot != 0 && b.dom.Dominates(b.Insts[*slot].Block, b.Block) {
			same = *slot
		}
	}
	if same != 0 {
		if v != 0 {
			b.Replace(v, same)
		}
		return same
	}
	in.Line, in.Bits = b.Line, b.significantBits(&in)
	if v == 0 {
		v, b.Insts = Value(len(b.Insts)), mem.Append(b.Insts, in)
	} else {
		b.Insts[v] = in
	}
	b.Keep(v)
	if slot != nil {
		*slot = v
	}
	return v
}

// Rewrite rebuilds every reachable block. Each instruction goes to change, with its operands resolved;
// if that returns a value, it takes the instruction's place. Instructions that are kept are simplified.
func (f *Func) Rewrite(change func(b *Builder, in Inst) Value) {
	b := NewSharingBuilder(f)
	for _, id := range b.dom.Walk {
		b.Start(id)
		for _, v := range f.Blocks[id].Insts {
			in := b.Resolved(v)
			if by := change(b, in); by != 0 {
				f.Replace(v, by)
			} else {
				b.Redo(v, in)
			}
		}
		b.Finish()
	}
}

// Resolved returns v's instruction with operands that are up to date, and makes its line the current one.
func (b *Builder) Resolved(v Value) Inst {
	in := b.Insts[v]
	in.A, in.B, in.C = b.Resolve(in.A), b.Resolve(in.B), b.Resolve(in.C)
	if in.Op == Load {
		in.Imm = in.Offset()
	}
	b.Line = in.Line
	return in
}

// Op returns x op y, in the class of x.
func (b *Builder) Op(op Op, x, y Value) Value {
	return b.Emit(Inst{Op: op, Class: b.Insts[x].Class, A: x, B: y})
}

// OpImm returns x op n.
func (b *Builder) OpImm(op Op, x Value, n int64) Value {
	class := b.Insts[x].Class
	if op >= Shl && op <= Rotr {
		class = W
	}
	return b.Op(op, x, b.Const(class, n))
}

// Unary returns an operation with one operand.
func (b *Builder) Unary(op Op, class Class, aux uint8, x Value) Value {
	return b.Emit(Inst{Op: op, Class: class, Aux: aux, A: x})
}

// Compare returns 1 if the condition holds, and 0 if not.
func (b *Builder) Compare(cond Cond, x, y Value) Value {
	return b.Emit(Inst{Op: Cmp, Class: W, Aux: uint8(cond), A: x, B: y})
}

// CompareImm compares x with n.
func (b *Builder) CompareImm(cond Cond, x Value, n int64) Value {
	return b.Compare(cond, x, b.Const(b.Insts[x].Class, n))
}

// Choose returns yes if the comparison holds, and no if not.
func (b *Builder) Choose(test, yes, no Value) Value {
	return b.Emit(Inst{Op: Select, Class: b.Insts[yes].Class, A: test, B: yes, C: no})
}

// Resize returns an integer in the given class, cut or extended.
func (b *Builder) Resize(x Value, class Class, signed bool) Value {
	switch {
	case b.Insts[x].Class == class:
		return x
	case class == W:
		return b.Unary(Truncate, W, 0, x)
	case signed:
		return b.Unary(SignExtend, L, 4, x)
	}
	return b.Unary(ZeroExtend, L, 0, x)
}

// As returns the bits of x in another class. A wider class gets zeros above them, a narrower one their low half.
func (b *Builder) As(x Value, class Class) Value {
	from := b.Insts[x].Class
	if from == class {
		return x
	}
	if from.IsFloat() {
		x = b.Unary(Cast, from.Int(), 0, x)
	}
	x = b.Resize(x, class.Int(), false)
	if class.IsFloat() {
		x = b.Unary(Cast, class, 0, x)
	}
	return x
}

// Narrow extends the low size bytes of the W x to a W.
func (b *Builder) Narrow(x Value, size int64, signed bool) Value {
	switch {
	case size >= 4:
		return x
	case signed:
		return b.Unary(SignExtend, W, uint8(size), x)
	}
	return b.OpImm(And, x, 1<<(8*size)-1)
}

// High returns the upper half of an L or a D.
func (b *Builder) High(x Value) Value { return b.As(b.OpImm(Shr, b.As(x, L), 32), W) }

// Pair returns the L with the given halves.
func (b *Builder) Pair(low, high Value) Value {
	return b.Op(Or, b.As(low, L), b.OpImm(Shl, b.As(high, L), 32))
}

// Load reads a whole value of the class.
func (b *Builder) Load(class Class, address Value, offset int64) Value {
	return b.Emit(Inst{Op: Load, Class: class, Aux: uint8(class.Size()), A: address, Imm: offset})
}

// Store writes the whole of x.
func (b *Builder) Store(address Value, offset int64, x Value) {
	b.Emit(Inst{Op: Store, Aux: uint8(b.Insts[x].Class.Size()), A: address, B: x, Imm: offset})
}

// maxOpenCopy is the most bytes that Copy moves by loads and stores, which later passes can see through.
const maxOpenCopy = 64

// Copy copies memory. The two stretches are the same or do not overlap.
func (b *Builder) Copy(to, from Value, size int64) {
	if size > maxOpenCopy {
		b.Emit(Inst{Op: Blit, A: to, B: from, Imm: size})
		return
	}
	for at, step := int64(0), int64(8); at < size; at += step {
		for step > size-at {
			step /= 2
		}
		piece := b.Emit(Inst{Op: Load, Class: IntClass(step), Aux: uint8(step), A: from, Imm: at})
		b.Emit(Inst{Op: Store, Aux: uint8(step), A: to, B: piece, Imm: at})
	}
}

// IntClass returns the smallest integer class that holds size bytes.
func IntClass(size int64) Class {
	if size > 4 {
		return L
	}
	return W
}
