package translate

import (
	"mc/lib/ir"
	"mc/lib/target"
	"mc/mc-as/abi"
	"mc/mc-as/ssa"
)

// On the 32-bit targets a va_list is a pointer that walks along the stack. On the 64-bit ones it also tracks two
// areas, where the function has saved the integer and the floating-point argument registers:
//
//	x86_64:   int offset (w), float offset (w), stack, start of both areas
//	aarch64:  stack, end of the int area, end of the float area, int offset (w), float offset (w)
//
// An offset that has reached its limit means that those registers are used up.
type vaBank struct{ offsetAt, baseAt, step, limit int64 }

const (
	floatArgs     = 8
	floatAreaSize = floatArgs * 16
)

var vaLists = [...]struct {
	stackAt      int64
	ints, floats vaBank
}{
	target.X86_64:  {8, vaBank{0, 16, 8, 48}, vaBank{4, 16, 16, 48 + floatAreaSize}},
	target.AArch64: {0, vaBank{24, 8, 8, 0}, vaBank{28, 16, 16, 0}},
}

// saveArgs stores the argument registers that no named parameter took. It follows the other parameters directly.
func (t *translator) saveArgs() {
	if t.Pointer == ssa.W {
		return
	}
	ints := t.module.ABI.IntArgs()
	var parts []abi.Part
	for i := t.plan.Ints; i < len(ints); i++ {
		parts = append(parts, abi.Part{Loc: abi.Loc{Reg: ints[i]}, Type: ir.L, At: int64(8 * i), Size: 8})
	}
	// Whole vector registers are saved, since the list may go to a C function that takes a long double from it.
	for i := t.plan.Floats; i < floatArgs; i++ {
		parts = append(parts, abi.Part{Loc: abi.Loc{Reg: abi.Float0 + abi.Reg(i)}, Type: ir.D, At: int64(8*len(ints) + 16*i), Size: 16})
	}
	t.savedArgs = t.NewSlot(int64(8*len(ints))+floatAreaSize, 16)
	for i, v := range receive(t.Builder, ssa.Param, parts) {
		t.Emit(ssa.Inst{Op: ssa.Store, Aux: uint8(parts[i].Size), A: t.savedArgs, B: v, Imm: parts[i].At})
	}
}

func (t *translator) vaStart(list ssa.Value) {
	arch, plan := t.module.ABI.Arch, &t.plan
	intArgs := int64(len(t.module.ABI.IntArgs()))
	if t.Pointer == ssa.W {
		t.HomesArgs = intArgs > 0
		t.Store(list, 0, t.Address(ssa.ArgArea, plan.Stack-4*(intArgs-int64(plan.Ints)), ssa.Direct))
		return
	}
	layout := &vaLists[arch]
	t.Store(list, layout.stackAt, t.Address(ssa.ArgArea, plan.Stack, ssa.Direct))
	start := func(bank vaBank, left, end int64) {
		t.Store(list, bank.offsetAt, t.Const(ssa.W, bank.limit-left*bank.step))
		t.Store(list, bank.baseAt, t.OpImm(ssa.Add, t.savedArgs, end-bank.limit))
	}
	start(layout.ints, intArgs-int64(plan.Ints), 8*intArgs)
	start(layout.floats, int64(floatArgs-plan.Floats), 8*intArgs+floatAreaSize)
}

func (t *translator) vaArg(list ssa.Value, class ssa.Class) ssa.Value {
	arch := t.module.ABI.Arch
	if t.Pointer == ssa.W {
		address := t.Load(ssa.W, list, 0)
		if arch == target.ARM && class.Size() == 8 {
			address = t.OpImm(ssa.And, t.OpImm(ssa.Add, address, 7), -8)
		}
		t.Store(list, 0, t.OpImm(ssa.Add, address, class.Size()))
		return t.Load(class, address, 0)
	}
	layout := &vaLists[arch]
	bank := layout.ints
	if class.IsFloat() {
		bank = layout.floats
	}
	offset, stack := t.Load(ssa.W, list, bank.offsetAt), t.Load(ssa.L, list, layout.stackAt)
	saved := t.Op(ssa.Add, t.Load(ssa.L, list, bank.baseAt), t.Resize(offset, ssa.L, true))
	inRegister := t.CompareImm(ssa.Lt, offset, bank.limit)
	t.Store(list, bank.offsetAt, t.Choose(inRegister, t.OpImm(ssa.Add, offset, bank.step), offset))
	t.Store(list, layout.stackAt, t.Choose(inRegister, stack, t.OpImm(ssa.Add, stack, 8)))
	return t.Load(class, t.Choose(inRegister, saved, stack), 0)
}
