// Package ir holds the intermediate language of mc-ir(5): QBE's IL and a few extensions.
//
// A Module comes from Parse or is put together with a Builder. Verify checks it for a target,
// and String prints text that parses again.
package ir

import (
	"strings"

	"mc/lib/diag"
	"mc/lib/target"
)

// Limits on what a module may ask for, in bytes.
const (
	MaxSource = 1<<31 - 1
	MaxData   = 1<<31 - 1
	MaxSize   = 1 << 30 // of a frame, an aggregate or a blit
	MaxAlign  = 1 << 16
)

// Pos is a byte offset in a module's source. It means nothing in a module that was not parsed.
type Pos int32

// Module is one file of IR.
type Module struct {
	Source     *diag.Source   // nil unless parsed
	Target     *target.Target // nil if the module names none
	TargetPos  Pos
	Aggregates []Aggregate
	Decls      []Decl
	Data       []*Data
	Funcs      []*Func
}

// Linkage says who sees a symbol and where it is placed.
type Linkage struct {
	Export, Weak, Hidden, Comdat, Common, Thread bool

	Section      string
	SectionFlags string // letters, or empty for what the section's name implies
	SectionType  string
	Align        int64 // 0 for the default

	NoInline, Naked bool
	HasStack        bool  // Stack is promised
	Stack           int64 // the most that the function's raw code uses
}

// Global reports whether other objects can refer to the symbol.
func (l *Linkage) Global() bool { return l.Export || l.Weak || l.Hidden || l.Comdat || l.Common }

// Decl is the part that definitions and declarations share. Alone, it describes a symbol defined elsewhere.
type Decl struct {
	Name string
	Linkage
	Pos Pos
}

// Data is the definition of a variable or constant.
type Data struct {
	Decl
	Items []Item
}

// ItemKind says which fields of an Item count.
type ItemKind uint8

// The kinds of item.
const (
	NumberItem  ItemKind = iota // Bits, as a Type
	StringItem                  // the bytes of Text
	AddressItem                 // the symbol named Text, plus Bits, as a Type
	ZeroItem                    // Bits zero bytes
)

// Item is one value in a data definition.
type Item struct {
	Kind ItemKind
	Type Type
	Pos  Pos
	Bits int64
	Text string
}

// Size returns how many bytes the item takes.
func (it *Item) Size() int64 {
	switch it.Kind {
	case StringItem:
		return int64(len(it.Text))
	case ZeroItem:
		return it.Bits
	}
	return it.Type.Size()
}

// IsZero reports whether all the item's bytes are zero.
func (it *Item) IsZero() bool {
	switch it.Kind {
	case NumberItem:
		return it.Bits<<(64-8*it.Type.Size()) == 0
	case StringItem:
		return strings.Trim(it.Text, "\x00") == ""
	}
	return it.Kind == ZeroItem
}

// Func is the definition of a function. Values, blocks and argument lists are indexes into its slices.
type Func struct {
	Decl
	Result   Type
	Params   []Arg
	Variadic bool
	File     string // the source file that its dbgloc instructions refer to

	Blocks  []Block  // the first is the entry
	Temps   []string // names, without the sigil
	Consts  []Const
	Symbols []string
	Args    []Arg
	Relocs  []Reloc
}

// Value is an operand: a temporary or a constant of one function. The zero Value is none.
type Value int32

// IsTemp reports whether v is a temporary.
func (v Value) IsTemp() bool { return v > 0 }

// Index returns v's place in its function's Temps or Consts.
func (v Value) Index() int {
	if v > 0 {
		return int(v) - 1
	}
	return int(^v)
}

// ConstKind says how to read a constant's Bits.
type ConstKind uint8

// The kinds of constant. The first three are all bit patterns, and differ only in how they print.
const (
	IntConst ConstKind = iota
	SingleConst
	DoubleConst
	SymbolConst // Bits indexes the function's Symbols
)

// Const is a number or the address of a symbol.
type Const struct {
	Bits           int64
	Kind           ConstKind
	Thread, Extern bool
}

// BlockID indexes a function's Blocks.
type BlockID int32

// Block is a run of instructions, phis first, and the jump that ends it.
type Block struct {
	Name   string
	Pos    Pos
	Instrs []Instr
	Jump   Jump
}

// JumpKind is the way that a block ends.
type JumpKind uint8

// The jumps.
const (
	NoJump JumpKind = iota // an unfinished block
	Jmp
	Jnz
	Ret
	Hlt
)

// Jump ends a block.
type Jump struct {
	Kind  JumpKind
	Value Value
	To    [2]BlockID // for Jnz, where to go when Value is not zero, and when it is
	Pos   Pos
}

// Targets returns the blocks that the jump can reach.
func (j *Jump) Targets() []BlockID {
	switch j.Kind {
	case Jmp:
		return j.To[:1]
	case Jnz:
		return j.To[:]
	}
	return nil
}

// Instr is one instruction.
//
// A Call has its callee in Operands[0]. Call, Syscall and Phi have a list, which Func.List returns.
// A Raw places Operands[0] as a Type, and if Count is 1, has the relocation Func.Relocs[First].
type Instr struct {
	Op           Op
	Type         Type // of the result
	Result       Value
	Operands     [3]Value
	First, Count int32
	Pos          Pos
}

// Arg is a parameter, an argument, or what a phi takes from one block.
type Arg struct {
	Type  Type
	From  BlockID // of a phi
	Value Value
}

// Reloc is the relocation of a raw number.
type Reloc struct {
	Kind   string
	Symbol string
	Addend int64
}

// List returns the arguments of a call, a system call or a phi.
func (f *Func) List(in *Instr) []Arg {
	if !in.Op.HasList() {
		return nil
	}
	return f.Args[in.First : in.First+in.Count]
}

// Number returns the bits of v, if it is a constant other than an address.
func (f *Func) Number(v Value) (int64, bool) {
	if v >= 0 {
		return 0, false
	}
	c := &f.Consts[v.Index()]
	return c.Bits, c.Kind != SymbolConst
}

// Classes returns the class of each temporary, or Void if nothing assigns it.
// One that is assigned both as a W and as an L is a W.
func (f *Func) Classes(arch target.Arch) []Type {
	classes := make([]Type, len(f.Temps))
	assign := func(v Value, t Type) {
		if class := t.Class(arch); v.IsTemp() && (classes[v.Index()] == Void || class == W && classes[v.Index()] == L) {
			classes[v.Index()] = class
		}
	}
	for _, param := range f.Params {
		assign(param.Value, param.Type)
	}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Instrs {
			in := &f.Blocks[b].Instrs[i]
			assign(in.Result, in.Type)
		}
	}
	return classes
}
