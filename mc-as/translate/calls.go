package translate

import (
	"slices"

	"mc/lib/ir"
	"mc/lib/mem"
	"mc/mc-as/abi"
	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// The IR cannot say these things of a callee, so, as C compilers do, we know the C library's names.
var (
	returnsTwice = []string{"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "vfork", "getcontext", "swapcontext"}
	// neverReturns only guides the layout of code, so a function that merely has such a name is still compiled right.
	neverReturns = []string{"abort", "exit", "_exit", "longjmp", "_longjmp", "siglongjmp", "__assert_fail"}
)

func (t *translator) calleeIs(call *ir.Instr, names []string) bool {
	if call.Operands[0].IsTemp() {
		return false
	}
	c := t.fn.Consts[call.Operands[0].Index()]
	return c.Kind == ir.SymbolConst && slices.Contains(names, t.fn.Symbols[c.Bits])
}

func (t *translator) classOf(typ ir.Type) ssa.Class { return ssa.Class(typ.Class(t.module.ABI.Arch)) }

// extend gives a sub-word value its upper bits. Both sides of a call do so, since compilers differ on whose job it is.
func (t *translator) extend(x ssa.Value, typ ir.Type) ssa.Value {
	if !typ.IsSubWord() {
		return x
	}
	return t.Narrow(x, typ.Size(), typ == ir.SB || typ == ir.SH)
}

// room returns the address of a new stack slot for an aggregate, with space for whole registers at its end.
func (t *translator) room(typ ir.Type) ssa.Value {
	layout := t.module.ABI.Layouts[typ.Index()]
	return t.slot(mem.AlignUp(layout.Size, 8), max(layout.Align, 8))
}

// slot returns the address of a new stack slot. One that needs more alignment than the stack has lies in a larger one.
func (t *translator) slot(size, align int64) ssa.Value {
	stack := t.module.ABI.StackAlign()
	if align <= stack {
		return t.NewSlot(size, align)
	}
	return t.OpImm(ssa.And, t.OpImm(ssa.Add, t.NewSlot(size+align-stack, stack), align-stack), -align)
}

// receive takes each part out of its register or stack word. All must be taken before anything else is computed.
func receive(b *ssa.Builder, op ssa.Op, parts []abi.Part) []ssa.Value {
	values := arena.Make[ssa.Value](b.Arena, len(parts))
	for i, part := range parts {
		switch {
		case part.Type == ir.Void:
			values[i] = b.Address(ssa.ArgArea, part.Offset, ssa.Direct)
		case part.Upper:
			lower := slices.IndexFunc(parts, func(p abi.Part) bool { return p.Reg == part.Reg })
			values[i] = values[lower]
			b.At(values[i]).Class = ssa.D
		default:
			values[i] = b.Emit(ssa.Inst{Op: op, Class: ssa.Class(part.Type), Aux: uint8(part.Reg), Imm: part.Offset})
		}
	}
	return values
}

// assemble makes a value of the type from its parts, as receive returned them.
func (t *translator) assemble(typ ir.Type, parts []abi.Part, values []ssa.Value) ssa.Value {
	for i, part := range parts {
		if part.Upper {
			values[i] = t.High(values[i])
		}
		if part.Type != ir.Void {
			values[i] = t.As(values[i], ssa.Class(part.Type))
		}
	}
	switch {
	case !typ.IsAggregate() && len(parts) == 2:
		return t.As(t.Pair(values[0], values[1]), t.classOf(typ))
	case !typ.IsAggregate():
		return t.extend(t.As(values[0], t.classOf(typ)), typ)
	case len(parts) == 1 && parts[0].Indirect:
		return t.aligned(typ, values[0], 0)
	case len(parts) == 1 && parts[0].Reg == abi.OnStack:
		return t.aligned(typ, values[0], parts[0].Offset)
	}
	address := t.room(typ)
	for i, part := range parts {
		if part.Bytes > 0 {
			t.Copy(t.OpImm(ssa.Add, address, part.At), values[i], part.Size)
		} else {
			t.Store(address, part.At, values[i])
		}
	}
	return address
}

// aligned returns the address of an aggregate that arrived in memory, at an offset from an address that is aligned
// like the stack. Callers may ignore a larger alignment, and leave it to the callee to make a copy.
func (t *translator) aligned(typ ir.Type, address ssa.Value, offset int64) ssa.Value {
	layout := t.module.ABI.Layouts[typ.Index()]
	if (t.module.ABI.StackAlign()|offset)%layout.Align == 0 {
		return address
	}
	copied := t.room(typ)
	t.Copy(copied, address, layout.Size)
	return copied
}

// piece returns one part of the value x of the given type.
func (t *translator) piece(x ssa.Value, typ ir.Type, part abi.Part) ssa.Value {
	class := ssa.Class(part.Type)
	switch {
	case !typ.IsAggregate() && part.At > 0:
		return t.High(x)
	case !typ.IsAggregate():
		return t.As(t.extend(x, typ), class)
	case part.Indirect:
		address := t.room(typ)
		t.Copy(address, x, t.module.ABI.Layouts[typ.Index()].Size)
		return address
	case part.Reg == abi.OnStack:
		return t.OpImm(ssa.Add, x, part.At)
	case part.Size == class.Size():
		return t.Load(class, x, part.At)
	}
	// The aggregate may end where its page does, so no byte past it is read.
	whole := t.Const(class.Int(), 0)
	for at, size := int64(0), int64(4); size > 0; size /= 2 {
		if part.Size&size != 0 {
			chunk := t.Emit(ssa.Inst{Op: ssa.Load, Class: ssa.W, Aux: uint8(size), A: x, Imm: part.At + at})
			whole = t.Op(ssa.Or, whole, t.OpImm(ssa.Shl, t.As(chunk, class.Int()), 8*at))
			at += size
		}
	}
	return t.As(whole, class)
}

// send adds the value of one part to a site.
func (t *translator) send(site *ssa.Site, part abi.Part, x ssa.Value) {
	switch {
	case part.Upper:
		lower := &site.Args[slices.Index(site.Locs, part.Loc)]
		*lower = t.As(t.Pair(*lower, x), ssa.D)
	case part.Type != ir.Void || part.Bytes > 0:
		site.Args, site.Locs = append(site.Args, x), append(site.Locs, part.Loc)
	}
}

func (t *translator) newSite(parts int) ssa.Site {
	return ssa.Site{Args: t.Values.List(parts), Locs: t.Locs.List(parts)}
}

// leading returns how many parts at the start of the list belong to the given argument.
func leading(parts []abi.Part, arg int) int {
	n := 0
	for n < len(parts) && parts[n].Arg == arg {
		n++
	}
	return n
}

func (t *translator) parameters() {
	if t.Naked {
		return
	}
	t.module.ABI.Plan(&t.plan, t.fn.Result, t.fn.Params, t.fn.Variadic)
	if t.plan.Stack > ir.MaxSize {
		t.failf(t.fn.Pos, "the parameters take more than 1 GiB of stack")
	}
	parts := t.plan.Args
	values := receive(t.Builder, ssa.Param, parts)
	if t.fn.Variadic {
		t.saveArgs()
	}
	if t.plan.InMemory {
		t.resultPointer, parts, values = values[0], parts[1:], values[1:]
	}
	for i, param := range t.fn.Params {
		n := leading(parts, i)
		t.assign(param.Value, t.assemble(param.Type, parts[:n], values[:n]))
		parts, values = parts[n:], values[n:]
	}
}

func (t *translator) ret(v ir.Value) {
	site, typ := t.newSite(len(t.plan.Results)), t.fn.Result
	site.Pops = t.plan.Pops
	if v != 0 {
		x := t.operand(v, t.classOf(typ))
		if t.plan.InMemory {
			t.Copy(t.resultPointer, x, t.module.ABI.Layouts[typ.Index()].Size)
		}
		for _, part := range t.plan.Results {
			t.send(&site, part, t.piece(x, typ, part))
		}
	} else if t.plan.X87 && len(t.Raws) == 0 { // the caller pops a value in any case
		t.send(&site, t.plan.Results[0], t.Const(ssa.Class(typ), 0))
	}
	if t.plan.X87 && len(site.Args) > 0 {
		site.X87 = ssa.Class(typ)
	}
	if t.plan.ReturnsPointer {
		site.Args, site.Locs = append(site.Args, t.resultPointer), append(site.Locs, abi.Loc{})
	}
	t.Emit(ssa.Inst{Op: ssa.Return, Imm: t.NewSite(site)})
}

func (t *translator) call(in *ir.Instr, callee ssa.Value) ssa.Value {
	args := t.fn.List(in)
	result, site := t.emitCall(callee, in.Type, args, func(i int) ssa.Value {
		return t.operand(args[i].Value, t.classOf(args[i].Type))
	})
	site.NoReturn = t.calleeIs(in, neverReturns)
	if site.Stack > ir.MaxSize {
		t.failf(in.Pos, "the arguments take more than 1 GiB of stack")
	}
	return result
}

func (t *translator) emitCall(callee ssa.Value, typ ir.Type, args []ir.Arg, value func(int) ssa.Value) (ssa.Value, *ssa.Site) {
	plan := &t.callPlan
	t.module.ABI.Plan(plan, typ, args, false)
	site := t.newSite(len(plan.Args))
	site.Stack, site.Align, site.Pops, site.Floats, site.Variadic = plan.Stack, plan.Align, plan.Pops, plan.Floats, plan.Variadic
	if plan.X87 {
		site.X87 = ssa.Class(typ)
	}
	var result ssa.Value
	for _, part := range plan.Args {
		if part.Arg == abi.ResultPointer {
			result = t.room(typ)
			t.send(&site, part, result)
		} else {
			t.send(&site, part, t.piece(value(part.Arg), args[part.Arg].Type, part))
		}
	}
	index := t.NewSite(site)
	t.Emit(ssa.Inst{Op: ssa.Call, A: callee, Imm: index})
	if typ != ir.Void && !plan.InMemory {
		result = t.assemble(typ, plan.Results, receive(t.Builder, ssa.Result, plan.Results))
	}
	return result, &t.Sites[index]
}

// CallHelper emits a call of a function that takes two Ls and returns one.
func (m *Module) CallHelper(b *ssa.Builder, name string, x, y ssa.Value) ssa.Value {
	t := translator{Builder: b, module: m}
	id, access := m.Symbols.Reference(name)
	result, _ := t.emitCall(b.Address(ssa.Symbol, int64(id), access), ir.L, []ir.Arg{{Type: ir.L}, {Type: ir.L}},
		func(i int) ssa.Value { return [...]ssa.Value{x, y}[i] })
	return result
}

func (t *translator) syscall(in *ir.Instr) ssa.Value {
	site := t.newSite(int(in.Count))
	for i, arg := range t.fn.List(in) {
		reg := t.module.ABI.SyscallArgs()[i]
		site.Args = append(site.Args, t.Resize(t.operand(arg.Value, ssa.Class(arg.Type)), t.Pointer, true))
		site.Locs = append(site.Locs, abi.Loc{Reg: reg})
		if reg == abi.OnStack {
			site.Stack = t.Pointer.Size()
		}
	}
	t.Emit(ssa.Inst{Op: ssa.Syscall, Imm: t.NewSite(site)})
	if in.Type == ir.Void {
		return 0
	}
	return t.Resize(t.Emit(ssa.Inst{Op: ssa.Result, Class: t.Pointer}), ssa.Class(in.Type), true)
}
