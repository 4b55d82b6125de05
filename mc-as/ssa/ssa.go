// Package ssa is the form in which functions are optimised.
//
// A value is an index into one flat array of instructions. Blocks take parameters instead of holding phis, and each
// edge carries the arguments, so an edge can be redirected or dropped without touching its target.
//
// Calling conventions are already applied: calls, parameters and results name registers and stack offsets.
package ssa

import (
	"mc/lib/ir"
	"mc/lib/mem"
	"mc/mc-as/abi"
	"mc/mc-as/arena"
)

// Class is the type of a value. The upper half of a register that holds a W means nothing.
type Class uint8

// The classes, numbered as in package ir.
const (
	Void = Class(ir.Void)
	W    = Class(ir.W)
	L    = Class(ir.L)
	S    = Class(ir.S)
	D    = Class(ir.D)
)

// IsFloat reports whether c is S or D.
func (c Class) IsFloat() bool { return c >= S }

// Size returns the class's size in bytes.
func (c Class) Size() int64 { return 8 - 4*int64(c&1) }

// Width returns the class's size in bits.
func (c Class) Width() int64 { return 8 * c.Size() }

// Int returns the integer class of the same size.
func (c Class) Int() Class { return L - c&1 }

// Wrap returns n as constants of the class hold it: sign-extended from the class's width.
func (c Class) Wrap(n int64) int64 {
	if c.Size() == 4 {
		return int64(int32(n))
	}
	return n
}

// Unsigned returns n cut to the class's width.
func (c Class) Unsigned(n int64) uint64 {
	if c.Size() == 4 {
		return uint64(uint32(n))
	}
	return uint64(n)
}

// Value indexes a function's Insts. The zero Value is none.
type Value int32

// Op is an operation on the operands A, B and C.
type Op uint8

// The operations.
const (
	Nop Op = iota

	// These stand in no block, and are made where they are needed.

	Const    // the bits in Imm
	Symbol   // the address of symbol Imm; Aux is an Access
	Slot     // the address of stack slot Imm
	ArgArea  // the address of the stack arguments, plus Imm
	CallArea // the address of the stack arguments of the next call, plus Imm
	Table    // the address of jump table Imm

	Var  // as an operand, whatever was last given to Set; package opt replaces it
	Phi  // parameter Imm of its block
	Copy // A; a value that has been replaced becomes a Copy of its replacement

	// These are pure: they depend on their operands alone.

	Add
	Mul
	And
	Or
	Xor
	MulHigh
	UMulHigh
	Sub
	Shl // counts are of class W, and are taken modulo the width
	Shr
	Sar
	Rotr
	Neg
	Cmp        // 1 or 0, as a W; Aux is a Cond
	Select     // B if the comparison A holds, else C; integers only
	SignExtend // of the low Aux bytes of the W in A: 1 and 2 give a W, 4 an L
	ZeroExtend // W to L
	Truncate   // L to W
	Cast       // the same bits in the other bank
	Convert    // between S and D
	ToInt      // Aux is Signed or 0
	ToFloat    // Aux is Signed or 0
	Join       // the D whose halves are the Ws A (low) and B; 32-bit targets only
	Half       // half Aux of the D in A; 32-bit targets only
	ThreadAddr // the address of thread-local symbol Imm; Aux is an Access
	Div
	UDiv
	Rem
	URem

	// These keep their place, but go if nothing uses them.

	Load   // from A+Offset; Aux is the size, with Signed
	Param  // from register Aux or, if that is abi.OnStack, from stack offset Imm; these start the function
	Result // from register Aux; these follow their call directly
	Alloca // A bytes of stack, a multiple of 16

	// These have effects.

	Set     // the variable B to A
	Store   // B to A+Offset; Aux is the size, where 16 is all of a vector register
	Blit    // Imm bytes from B to A
	Raw     // Func.Raws[Imm]
	Call    // of A, with Func.Sites[Imm]
	Syscall // with Func.Sites[Imm]
	Return  // with Func.Sites[Imm]; it ends a block that has no successor
	numOps
)

// IsUnplaced reports whether the operation's values belong to no block.
func (op Op) IsUnplaced() bool { return op >= Const && op <= Table }

// IsPure reports whether the operation depends on its operands alone.
func (op Op) IsPure() bool { return op >= Add && op <= URem }

// IsCommutative reports whether A and B can change places.
func (op Op) IsCommutative() bool { return op >= Add && op <= UMulHigh }

// HasEffect reports whether the operation must run even if its value is not used.
func (op Op) HasEffect() bool { return op >= Set }

// HasSite reports whether the operation has a list of arguments.
func (op Op) HasSite() bool { return op >= Call }

// Signed is a flag in Aux.
const Signed = 0x80

// Access is the way to reach a symbol.
type Access uint8

// The ways to reach ordinary symbols, then thread-local ones.
const (
	Direct   Access = iota // it is in the same executable or library
	Indirect               // through the global offset table
	LocalExec
	InitialExec
	GeneralDynamic
)

// Cond is the condition of a comparison. Flipping its low bit negates it.
type Cond uint8

// The conditions: for integers, for unsigned integers, and for floats.
const (
	Eq Cond = iota
	Ne
	Lt
	Ge
	Le
	Gt
	Below
	AboveEq
	BelowEq
	Above
	FEq
	FNe
	FLt
	FNotLt
	FLe
	FNotLe
	Ordered
	Unordered
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// Swapped returns the integer condition that means the same with the operands exchanged.
func (c Cond) Swapped() Cond {
	return [...]Cond{Eq, Ne, Gt, Le, Ge, Lt, Above, BelowEq, AboveEq, Below}[c]
}

// IsSigned reports whether c orders signed integers.
func (c Cond) IsSigned() bool { return c >= Lt && c <= Gt }

// Unsigned returns the condition that orders unsigned integers as c does signed ones.
func (c Cond) Unsigned() Cond {
	if c.IsSigned() {
		return c - Lt + Below
	}
	return c
}

// Inst defines a value.
type Inst struct {
	Op      Op
	Class   Class
	Aux     uint8
	Bits    uint8 // of an integer: all but this many low bits are zero
	A, B, C Value
	Block   BlockID
	Line    int32 // indexes Func.Lines; 0 is none
	Imm     int64
}

// Cond returns the condition of a Cmp.
func (in *Inst) Cond() Cond { return Cond(in.Aux) }

// Size returns how many bytes a Load or Store moves.
func (in *Inst) Size() int64 { return int64(in.Aux &^ Signed) }

// IsSigned reports whether a Load or a conversion is signed.
func (in *Inst) IsSigned() bool { return in.Aux&Signed != 0 }

// Offset returns what a Load or Store adds to its address. The rest of Imm is free for a pass to use.
func (in *Inst) Offset() int64 { return int64(int32(in.Imm)) }

// BlockID indexes a function's Blocks. The entry is 0, and has no predecessor.
type BlockID int32

// Kind is the way that a block ends.
type Kind uint8

// The kinds of block.
const (
	Trap   Kind = iota
	Exit        // its last instruction is a Return
	Jump        // to Succs[0]
	Branch      // to Succs[0] if the comparison Control holds, else to Succs[1]
	Switch      // to the address Control, which was found through its Table
)

// Edge leads to a block, and gives its parameters their values.
type Edge struct {
	To   BlockID
	Args []Value
}

// Block is a run of instructions. One that cannot be reached may hold anything.
type Block struct {
	Kind    Kind
	Likely  bool // a Branch nearly always goes to Succs[0]
	Control Value
	Line    int32 // of the jump
	Table   int32 // of a Switch, in Func.Tables
	Params  []Value
	Insts   []Value
	Succs   []Edge
}

// Site holds what a call, system call or return hands over.
type Site struct {
	Args []Value
	Locs []abi.Loc

	Stack, Pops int64
	Align       int64 // that the stack arguments need
	Floats      int   // how many floating-point registers hold arguments
	Variadic    bool  // the callee is
	X87         Class // of a result that travels on the x87 stack
	NoReturn    bool
}

// StackSlot is memory in the frame.
type StackSlot struct{ Size, Align int64 }

// Line is a place in the source that the IR came from.
type Line struct{ Line, Column int32 }

// RawCode is a number to place in the code.
type RawCode struct {
	Bits   int64
	Size   int
	Reloc  uint32 // an ELF relocation type, or 0
	Symbol int32
	Addend int64
}

// Func is a function.
type Func struct {
	Name    string
	Pointer Class
	Insts   []Inst
	Blocks  []Block
	Slots   []StackSlot
	Sites   []Site
	Lines   []Line
	Raws    []RawCode
	Tables  [][]int32 // each case of a Switch, as an index into its Succs

	Naked        bool
	HomesArgs    bool // the argument registers must lie just below the stack arguments, for va_arg on arm
	KeepsSlots   bool // promoting more of them would take too long
	ReturnsTwice bool // it calls setjmp or the like, so what looks dead may be read again

	// Arena belongs to the goroutine that is working on the function.
	Arena *arena.Arena

	// The short lists of blocks and sites come from these.
	Values arena.Pool[Value]
	Edges  arena.Pool[Edge]
	Locs   arena.Pool[abi.Loc]

	unplaced valueTable
	graph    Graph
}

// At returns a value's instruction. The pointer is good until a value is added.
func (f *Func) At(v Value) *Inst { return &f.Insts[v] }

// NewValue adds an instruction that no block lists yet.
func (f *Func) NewValue(in Inst) Value {
	if in.Op != Const {
		in.Bits = uint8(in.Class.Width())
	}
	f.Insts = mem.Append(f.Insts, in)
	return Value(len(f.Insts) - 1)
}

// NewBlock adds a block. Pointers to blocks go stale.
func (f *Func) NewBlock(b Block) BlockID {
	f.Blocks = mem.Append(f.Blocks, b)
	f.EdgesChanged()
	return BlockID(len(f.Blocks) - 1)
}

// JumpTo returns the successors of a block that has one.
func (f *Func) JumpTo(to BlockID, args []Value) []Edge { return f.Edges.Copy(Edge{to, args}) }

// NewParam adds a parameter to a block.
func (f *Func) NewParam(b BlockID, class Class) Value {
	v := f.NewValue(Inst{Op: Phi, Class: class, Block: b, Imm: int64(len(f.Blocks[b].Params))})
	f.Blocks[b].Params = f.Values.Append(f.Blocks[b].Params, v)
	return v
}

// NewSlot adds a stack slot, and returns its address.
func (f *Func) NewSlot(size, align int64) Value {
	f.Slots = append(f.Slots, StackSlot{size, align})
	return f.Address(Slot, int64(len(f.Slots)-1), Direct)
}

// NewSite adds a site, and returns the Imm that names it.
func (f *Func) NewSite(site Site) int64 {
	f.Sites = mem.Append(f.Sites, site)
	return int64(len(f.Sites) - 1)
}

// Number returns the bits of v, if it is a Const.
func (f *Func) Number(v Value) (int64, bool) { return f.Insts[v].Imm, f.Insts[v].Op == Const }

// IsNumber reports whether v is the Const n.
func (f *Func) IsNumber(v Value, n int64) bool { return f.Insts[v].Op == Const && f.Insts[v].Imm == n }

// Replace makes every use of v mean by instead, from the next call of Resolve on.
func (f *Func) Replace(v, by Value) {
	f.Insts[v] = Inst{Op: Copy, Class: f.Insts[v].Class, Bits: f.Insts[v].Bits, A: by, Block: f.Insts[v].Block}
}

// Resolve returns what v has been replaced by, or v.
func (f *Func) Resolve(v Value) Value {
	if f.Insts[v].Op != Copy {
		return v
	}
	return f.resolveChain(v)
}

func (f *Func) resolveChain(v Value) Value {
	end := v
	for f.Insts[end].Op == Copy {
		end = f.Insts[end].A
	}
	for v != end {
		in := &f.Insts[v]
		v, in.A = in.A, end
	}
	return end
}

// Operands calls visit with the address of each operand of an instruction.
func (f *Func) Operands(in *Inst, visit func(*Value)) {
	if in.A != 0 {
		visit(&in.A)
	}
	if in.B != 0 {
		visit(&in.B)
	}
	if in.C != 0 {
		visit(&in.C)
	}
	if in.Op.HasSite() {
		args := f.Sites[in.Imm].Args
		for i := range args {
			visit(&args[i])
		}
	}
}

// Operands calls visit with the address of each value that the block's jump uses.
func (b *Block) Operands(visit func(*Value)) {
	if b.Control != 0 {
		visit(&b.Control)
	}
	for _, edge := range b.Succs {
		for i := range edge.Args {
			visit(&edge.Args[i])
		}
	}
}

// EachUse calls visit for each use of a value in reachable code.
func (f *Func) EachUse(visit func(v Value, in BlockID)) {
	for _, id := range f.Graph().Order {
		use := func(v *Value) { visit(*v, id) }
		for _, v := range f.Blocks[id].Insts {
			f.Operands(&f.Insts[v], use)
		}
		f.Blocks[id].Operands(use)
	}
}
