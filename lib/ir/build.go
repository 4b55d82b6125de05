package ir

import (
	"math"
	"strconv"
)

// AddAggregate adds a type, whose members may be of the types added before it.
func (m *Module) AddAggregate(a Aggregate) Type {
	m.Aggregates = append(m.Aggregates, a)
	return firstAggregate + Type(len(m.Aggregates)-1)
}

// AddData adds a data definition.
func (m *Module) AddData(name string, linkage Linkage, items ...Item) {
	m.Data = append(m.Data, &Data{Decl: Decl{Name: name, Linkage: linkage}, Items: items})
}

// AddFunc adds a function, and returns a builder that stands in its first block.
func (m *Module) AddFunc(name string, linkage Linkage, result Type) *Builder {
	b := &Builder{Func: &Func{Decl: Decl{Name: name, Linkage: linkage}, Result: result}}
	m.Funcs = append(m.Funcs, b.Func)
	b.NewBlock()
	return b
}

func (f *Func) constant(c Const) Value {
	f.Consts = append(f.Consts, c)
	return ^Value(len(f.Consts) - 1)
}

func (f *Func) symbol(name string, c Const) Value {
	c.Kind, c.Bits = SymbolConst, int64(len(f.Symbols))
	f.Symbols = append(f.Symbols, name)
	return f.constant(c)
}

// Int returns an integer constant.
func (f *Func) Int(n int64) Value { return f.constant(Const{Bits: n}) }

// Single returns a constant of class S.
func (f *Func) Single(x float32) Value {
	return f.constant(Const{Kind: SingleConst, Bits: int64(math.Float32bits(x))})
}

// Double returns a constant of class D.
func (f *Func) Double(x float64) Value {
	return f.constant(Const{Kind: DoubleConst, Bits: int64(math.Float64bits(x))})
}

// Symbol returns the address of a symbol.
func (f *Func) Symbol(name string) Value { return f.symbol(name, Const{}) }

// ThreadSymbol returns the address of the running thread's copy of a symbol.
func (f *Func) ThreadSymbol(name string) Value { return f.symbol(name, Const{Thread: true}) }

// Builder appends to one block of a function at a time. It checks nothing: Verify does.
type Builder struct {
	*Func
	At BlockID // the block that is being filled
}

// NewTemp returns a temporary that nothing has assigned yet.
func (b *Builder) NewTemp() Value {
	b.Temps = append(b.Temps, "t"+strconv.Itoa(len(b.Temps)))
	return Value(len(b.Temps))
}

// NewBlock adds an empty block. Set At to fill it.
func (b *Builder) NewBlock() BlockID {
	b.Blocks = append(b.Blocks, Block{Name: "b" + strconv.Itoa(len(b.Blocks))})
	return BlockID(len(b.Blocks) - 1)
}

// Param adds a parameter.
func (b *Builder) Param(t Type) Value {
	v := b.NewTemp()
	b.Params = append(b.Params, Arg{Type: t, Value: v})
	return v
}

func (b *Builder) add(in Instr) Value {
	b.Blocks[b.At].Instrs = append(b.Blocks[b.At].Instrs, in)
	return in.Result
}

func (b *Builder) result(t Type) Value {
	if t == Void {
		return 0
	}
	return b.NewTemp()
}

// Op appends an instruction, and returns its result in a new temporary unless t is Void.
func (b *Builder) Op(op Op, t Type, operands ...Value) Value {
	return b.Assign(b.result(t), op, t, operands...)
}

// Assign appends an instruction whose result goes to the given temporary, which it returns.
func (b *Builder) Assign(to Value, op Op, t Type, operands ...Value) Value {
	in := Instr{Op: op, Type: t, Result: to}
	copy(in.Operands[:], operands)
	return b.add(in)
}

func (b *Builder) list(op Op, t Type, callee Value, args []Arg) Value {
	first := int32(len(b.Args))
	b.Args = append(b.Args, args...)
	return b.add(Instr{Op: op, Type: t, Result: b.result(t), Operands: [3]Value{callee}, First: first, Count: int32(len(args))})
}

// Call appends a call.
func (b *Builder) Call(t Type, callee Value, args ...Arg) Value { return b.list(Call, t, callee, args) }

// Syscall appends a system call. Its number is the first argument.
func (b *Builder) Syscall(t Type, args ...Arg) Value { return b.list(Syscall, t, 0, args) }

// Phi appends a phi, whose arguments have From and Value. Assigning one temporary in several blocks does the same.
func (b *Builder) Phi(t Type, args ...Arg) Value { return b.list(Phi, t, 0, args) }

// Raw appends a number to the code. reloc may be nil.
func (b *Builder) Raw(t Type, number int64, reloc *Reloc) {
	in := Instr{Op: Raw, Type: t, Operands: [3]Value{b.Int(number)}}
	if reloc != nil {
		in.First, in.Count = int32(len(b.Relocs)), 1
		b.Relocs = append(b.Relocs, *reloc)
	}
	b.add(in)
}

// Jmp ends the block with a jump.
func (b *Builder) Jmp(to BlockID) { b.Blocks[b.At].Jump = Jump{Kind: Jmp, To: [2]BlockID{to}} }

// Jnz ends the block with a jump to yes if v is not zero, and to no if it is.
func (b *Builder) Jnz(v Value, yes, no BlockID) {
	b.Blocks[b.At].Jump = Jump{Kind: Jnz, Value: v, To: [2]BlockID{yes, no}}
}

// Ret ends the block by returning v, which may be the zero Value.
func (b *Builder) Ret(v Value) { b.Blocks[b.At].Jump = Jump{Kind: Ret, Value: v} }

// Hlt ends the block with a trap.
func (b *Builder) Hlt() { b.Blocks[b.At].Jump = Jump{Kind: Hlt} }
