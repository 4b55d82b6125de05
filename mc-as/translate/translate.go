// Package translate turns a verified function of the IR into SSA form, and applies the calling convention.
//
// A temporary that is assigned once, before all its uses, becomes a value. Any other becomes a variable,
// for package opt to promote along with the stack slots.
package translate

import (
	"mc/lib/ir"
	"mc/lib/mem"
	"mc/mc-as/abi"
	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// Symbols answers for the symbols of a module.
type Symbols interface {
	// Reference returns a symbol's number, and the way for code to reach it.
	Reference(name string) (int32, ssa.Access)
	// RawReloc returns the ELF type of the relocation that a raw number asks for.
	RawReloc(reloc ir.Reloc, number int64, size int) (uint32, error)
}

// Module is what the functions of one module share.
type Module struct {
	IR      *ir.Module
	ABI     *abi.Convention
	Symbols Symbols
}

// temp is what is known about a temporary.
type temp struct {
	value    ssa.Value   // a Var, if it is a variable
	block    ssa.BlockID // of its assignment
	assigned bool
}

// phiInput is a value that a block hands to a phi, through the phi's own variable.
type phiInput struct {
	variable ssa.Value
	value    ir.Value
	next     int32 // the block's next input, plus one
}

type translator struct {
	*ssa.Builder
	module  *Module
	fn      *ir.Func
	classes []ir.Type
	temps   []temp

	phiInputs  []phiInput
	firstInput []int32     // of each block, plus one
	phis       []ssa.Value // the variables of the phis that are yet to be translated

	lastLocations []*ir.Instr // the dbgloc that each block follows in the text

	plan, callPlan abi.Plan
	resultPointer  ssa.Value
	savedArgs      ssa.Value // where a variadic function keeps its argument registers
	err            error
}

// Func translates a function into f, whose arena it uses.
func (m *Module) Func(f *ssa.Func, fn *ir.Func) error {
	size := 0
	for b := range fn.Blocks {
		size += len(fn.Blocks[b].Instrs) + 1
	}
	f.Reset(fn.Name, ssa.Class(ir.Pointer(m.ABI.Arch)), 2*(size+len(fn.Params)))
	f.Naked = fn.Naked
	t := translator{
		Builder: ssa.NewBuilder(f), module: m, fn: fn, classes: fn.Classes(m.ABI.Arch),
		temps: arena.Make[temp](f.Arena, len(fn.Temps)), firstInput: arena.Make[int32](f.Arena, len(fn.Blocks)),
	}
	t.plan.Args, t.callPlan.Args = arena.List[abi.Part](f.Arena, 8), arena.List[abi.Part](f.Arena, 8)
	t.makeBlocks()
	t.findVariables()
	t.findLocations()
	for _, id := range f.Graph().Order {
		t.Start(id)
		if id == 0 {
			t.parameters()
		}
		t.block(&fn.Blocks[id])
		t.Finish()
	}
	return t.err
}

func (t *translator) makeBlocks() {
	t.Blocks = mem.Room(t.Blocks, 2*len(t.fn.Blocks))
	for b := range t.fn.Blocks {
		jump := &t.fn.Blocks[b].Jump
		edges := t.Edges.List(len(jump.Targets()))
		for _, to := range jump.Targets() {
			edges = append(edges, ssa.Edge{To: ssa.BlockID(to)})
		}
		kind := [...]ssa.Kind{ir.Jmp: ssa.Jump, ir.Jnz: ssa.Branch, ir.Ret: ssa.Exit, ir.Hlt: ssa.Trap}[jump.Kind]
		t.Blocks = append(t.Blocks, ssa.Block{Kind: kind, Succs: edges})
	}
}

// findVariables decides which temporaries are variables, and gives each phi one.
func (t *translator) findVariables() {
	dom, fn := t.Dominators(), t.fn
	newVariable := func(class ir.Type) ssa.Value { return t.NewValue(ssa.Inst{Op: ssa.Var, Class: ssa.Class(class)}) }
	note := func(v ir.Value, at ssa.BlockID, assigns bool) {
		if !v.IsTemp() {
			return
		}
		switch info := &t.temps[v.Index()]; {
		case info.value != 0:
		case assigns && !info.assigned:
			info.assigned, info.block = true, at
		case assigns || !info.assigned || !dom.Dominates(info.block, at):
			info.value = newVariable(t.classes[v.Index()])
		}
	}
	for _, param := range fn.Params {
		note(param.Value, 0, true)
	}
	for _, id := range t.Graph().Order {
		block := &fn.Blocks[id]
		for i := range block.Instrs {
			in := &block.Instrs[i]
			if in.Op == ir.Phi {
				t.phis = append(t.phis, newVariable(in.Type))
			}
			for _, arg := range fn.List(in) {
				if in.Op != ir.Phi {
					note(arg.Value, id, false)
					continue
				}
				t.phiInputs = append(t.phiInputs, phiInput{t.phis[len(t.phis)-1], arg.Value, t.firstInput[arg.From]})
				t.firstInput[arg.From] = int32(len(t.phiInputs))
			}
			note(in.Operands[0], id, false)
			note(in.Operands[1], id, false)
			note(in.Result, id, true)
			if in.Op == ir.Call && t.calleeIs(in, returnsTwice) {
				t.ReturnsTwice = true
			}
		}
		note(block.Jump.Value, id, false)
	}
	for _, id := range t.Graph().Order {
		for i := t.firstInput[id]; i != 0; i = t.phiInputs[i-1].next {
			note(t.phiInputs[i-1].value, id, false)
		}
	}
}

// operand returns a value of the IR in the given class.
func (t *translator) operand(v ir.Value, class ssa.Class) ssa.Value {
	if v.IsTemp() {
		return t.As(t.read(t.temps[v.Index()].value), class)
	}
	c := t.fn.Consts[v.Index()]
	if c.Kind != ir.SymbolConst {
		return t.Const(class, c.Bits)
	}
	id, access := t.module.Symbols.Reference(t.fn.Symbols[c.Bits])
	if c.Thread {
		return t.As(t.Emit(ssa.Inst{Op: ssa.ThreadAddr, Class: t.Pointer, Aux: uint8(access), Imm: int64(id)}), class)
	}
	return t.As(t.Address(ssa.Symbol, int64(id), access), class)
}

// read returns the value that a variable has now. Anything else it returns as it is.
func (t *translator) read(v ssa.Value) ssa.Value {
	if t.At(v).Op == ssa.Var {
		return t.Unary(ssa.Copy, t.At(v).Class, 0, v)
	}
	return v
}

func (t *translator) assign(to ir.Value, x ssa.Value) {
	if to == 0 {
		return
	}
	x = t.As(x, ssa.Class(t.classes[to.Index()]))
	if info := &t.temps[to.Index()]; info.value == 0 {
		info.value = x
	} else {
		t.Emit(ssa.Inst{Op: ssa.Set, A: x, B: info.value})
	}
}

func (t *translator) block(block *ir.Block) {
	t.Line = 0
	if t.lastLocations != nil && t.lastLocations[t.Block] != nil && (len(block.Instrs) == 0 || block.Instrs[0].Op != ir.Dbgloc) {
		t.location(t.lastLocations[t.Block])
	}
	for i := range block.Instrs {
		in := &block.Instrs[i]
		t.assign(in.Result, t.instruction(in))
	}
	for i := t.firstInput[t.Block]; i != 0; i = t.phiInputs[i-1].next {
		input := t.phiInputs[i-1]
		t.Emit(ssa.Inst{Op: ssa.Set, A: t.operand(input.value, t.At(input.variable).Class), B: input.variable})
	}
	switch block.Jump.Kind {
	case ir.Jnz:
		t.Blocks[t.Block].Control = t.CompareImm(ssa.Ne, t.operand(block.Jump.Value, ssa.W), 0)
	case ir.Ret:
		t.ret(block.Jump.Value)
	}
	t.Blocks[t.Block].Line = t.Line
}

func (t *translator) failf(pos ir.Pos, format string, args ...any) {
	if t.err == nil {
		t.err = t.module.IR.Errorf(pos, format, args...)
	}
}
