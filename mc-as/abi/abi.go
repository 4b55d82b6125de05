// Package abi says where each target's C calling convention puts arguments and results.
//
// A Plan cuts every value into parts that each take one register or one stretch of the stack. Callers and callees
// follow the same plan, so they cannot disagree with each other; the tests hold the plans against gcc and clang.
package abi

import (
	"mc/lib/ir"
	"mc/lib/mem"
	"mc/lib/target"
)

// Reg is a register. Integer registers have their hardware numbers; floating-point ones follow from Float0.
type Reg uint8

// Special values of Reg.
const (
	Float0  Reg = 32
	NumRegs Reg = 64
	OnStack Reg = 0xff
)

// Loc is where a part travels.
type Loc struct {
	Reg    Reg
	Offset int64 // from the first stack argument, if Reg is OnStack
	Bytes  int64 // if not zero, the part is this many bytes of an aggregate, copied to the stack
}

// ResultPointer is the Arg of the hidden argument that says where to put an aggregate result.
const ResultPointer = -1

// Part is a piece of an argument or result.
type Part struct {
	Loc
	Arg      int
	Type     ir.Type // the class that it travels as, unless Bytes is set
	At, Size int64   // which bytes of the value it is
	Indirect bool    // it is the address of a copy of the aggregate
	Upper    bool    // it is a single in the upper half of a double register, which only arm does
}

// Plan places the arguments and result of one call or function.
type Plan struct {
	Args, Results []Part
	Stack         int64 // bytes of stack arguments
	Align         int64 // that they need
	Pops          int64 // how many of them the callee removes
	Ints, Floats  int   // argument registers used or skipped
	Variadic      bool

	InMemory       bool // the result goes through the hidden pointer
	ReturnsPointer bool // and the callee gives that pointer back, in register 0
	X87            bool // the result is on the x87 stack; it stands here as if in Float0
}

// Convention is a target's calling convention, for the types of one module.
type Convention struct {
	Arch    target.Arch
	Layouts []ir.Layout
}

var registers = [...]struct {
	env     Reg
	ints    []Reg // the integer argument registers
	syscall []Reg // the number, then the arguments
}{
	target.X86_64:  {0, []Reg{7, 6, 2, 1, 8, 9}, []Reg{0, 7, 6, 2, 10, 8, 9}},
	target.I386:    {1, nil, []Reg{0, 3, 1, 2, 6, 7, OnStack}},
	target.AArch64: {9, []Reg{0, 1, 2, 3, 4, 5, 6, 7}, []Reg{8, 0, 1, 2, 3, 4, 5}},
	target.ARM:     {ARMEnv, []Reg{0, 1, 2, 3}, []Reg{7, 0, 1, 2, 3, 4, 5}},
}

var rules = [...]struct{ result, arg func(*planner, ir.Type) }{
	target.X86_64:  {(*planner).amd64Result, (*planner).amd64Arg},
	target.I386:    {(*planner).i386Result, (*planner).i386Arg},
	target.AArch64: {(*planner).aarch64Result, (*planner).aarch64Arg},
	target.ARM:     {(*planner).armResult, (*planner).armArg},
}

// ARMEnv stands for the environment register of arm. That is really r12, which generated code needs as scratch,
// so the value waits in lr and crosses over at the call and in the prologue.
const ARMEnv Reg = 14

// StackAlign returns the alignment that the stack has at a call.
func (c *Convention) StackAlign() int64 {
	if c.Arch == target.ARM {
		return 8
	}
	return 16
}

// IntArgs returns the integer argument registers.
func (c *Convention) IntArgs() []Reg { return registers[c.Arch].ints }

// SyscallArgs returns the registers of a Linux system call's number and arguments. The result is in register 0.
// The last argument on i386 belongs in ebp, which may be the frame pointer, so it waits on the stack.
func (c *Convention) SyscallArgs() []Reg { return registers[c.Arch].syscall }

// Plan fills p, whose slices it reuses. variadic says so of a definition; a call has an ellipsis among its arguments.
func (c *Convention) Plan(p *Plan, result ir.Type, args []ir.Arg, variadic bool) {
	for _, arg := range args {
		variadic = variadic || arg.Type == ir.Ellipsis
	}
	*p = Plan{Args: p.Args[:0], Results: p.Results[:0], Variadic: variadic}
	pl := planner{Plan: p, Convention: c, arg: ResultPointer}
	if result != ir.Void {
		rules[c.Arch].result(&pl, result)
	}
	for i, arg := range args {
		pl.arg = i
		switch arg.Type {
		case ir.Ellipsis:
		case ir.Env:
			pl.pass(Part{Loc: Loc{Reg: registers[c.Arch].env}, Type: ir.Pointer(c.Arch)})
		default:
			rules[c.Arch].arg(&pl, arg.Type)
		}
	}
}

type planner struct {
	*Plan
	*Convention
	arg     int
	singles uint32 // arm: the single-precision argument registers that are taken
}

// shape returns the layout of any type, with scalars widened to their class.
func (p *planner) shape(t ir.Type) ir.Layout {
	if t.IsAggregate() {
		return p.Layouts[t.Index()]
	}
	size := t.Class(p.Arch).Size()
	if t.IsFloat() {
		return ir.Layout{Size: size, Align: size, FloatBytes: 1<<size - 1, Element: t}
	}
	return ir.Layout{Size: size, Align: size, IntBytes: 1<<size - 1}
}

func (p *planner) pass(part Part) {
	part.Arg = p.arg
	p.Args = append(p.Args, part)
}

func (p *planner) give(part Part) { p.Results = append(p.Results, part) }

func (p *planner) nextInt() Reg {
	p.Ints++
	return p.IntArgs()[p.Ints-1]
}

func (p *planner) nextFloat() Reg {
	p.Floats++
	return Float0 + Reg(p.Floats-1)
}

// intPart returns the register's worth of a value that starts at the given byte.
func (p *planner) intPart(reg Reg, at, total int64) Part {
	part := Part{Loc: Loc{Reg: reg}, Type: ir.W, At: at, Size: min(total-at, int64(p.Arch.PtrSize()))}
	if part.Size > 4 {
		part.Type = ir.L
	}
	return part
}

// push places the bytes of a value from at onwards on the stack.
func (p *planner) push(t ir.Type, at, align int64) {
	word, size := int64(p.Arch.PtrSize()), p.shape(t).Size
	loc := Loc{Reg: OnStack, Offset: mem.AlignUp(p.Stack, max(align, word))}
	p.Stack, p.Align = loc.Offset+mem.AlignUp(size-at, word), max(p.Align, align)
	switch {
	case t.IsAggregate():
		loc.Bytes = size - at
		p.pass(Part{Loc: loc, At: at, Size: size - at})
	case t == ir.L && word == 4:
		p.pass(Part{Loc: loc, Type: ir.W, Size: 4})
		loc.Offset += 4
		p.pass(Part{Loc: loc, Type: ir.W, At: 4, Size: 4})
	default:
		p.pass(Part{Loc: loc, Type: t.Class(p.Arch), Size: size})
	}
}

// floatCount returns the number of members of a float or a homogeneous float aggregate, and 0 for anything else.
func floatCount(shape ir.Layout) int {
	if shape.Element == ir.Void || shape.Size > 4*shape.Element.Size() {
		return 0
	}
	return int(shape.Size / shape.Element.Size())
}

func floatPart(reg Reg, element ir.Type, n int) Part {
	return Part{Loc: Loc{Reg: reg}, Type: element, At: int64(n) * element.Size(), Size: element.Size()}
}
