// Package mach holds what the targets share: machine instructions, the driver of instruction selection,
// frames, the order of blocks, and the buffer that code is encoded into.
//
// An instruction here may stand for several of the machine's. In particular a comparison and the branch or
// selection that depends on it are one, so condition flags are never live between instructions.
package mach

import (
	"math/bits"

	"mc/lib/stackinfo"
	"mc/mc-as/abi"
	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// Reg is a register as package abi numbers them, a virtual register, or, if negative, the spill slot ^Reg.
type Reg int32

// The first floating-point register, and the first virtual one.
const (
	Float0       = Reg(abi.Float0)
	FirstVirtual = Reg(abi.NumRegs)
)

// IsSpill reports whether r is in memory.
func (r Reg) IsSpill() bool { return r < 0 }

// IsVirtual reports whether r has yet to be given a place.
func (r Reg) IsVirtual() bool { return r >= FirstVirtual }

// IsFloat reports whether r is a physical floating-point register.
func (r Reg) IsFloat() bool { return r >= Float0 && r < FirstVirtual }

// RegSet has a bit for each physical register.
type RegSet uint64

// SetOf returns the set of the given registers.
func SetOf(regs ...Reg) (set RegSet) {
	for _, r := range regs {
		set |= 1 << r
	}
	return set
}

// Run returns the registers from first to last.
func Run(first, last Reg) (regs []Reg) {
	for r := first; r <= last; r++ {
		regs = append(regs, r)
	}
	return regs
}

// Has reports whether r is in the set.
func (s RegSet) Has(r Reg) bool { return s>>uint32(r)&1 != 0 }

// List returns the set's registers in rising order.
func (s RegSet) List() (regs []Reg) {
	for ; s != 0; s &= s - 1 {
		regs = append(regs, Reg(bits.TrailingZeros64(uint64(s))))
	}
	return regs
}

// Bank is a sort of register.
type Bank uint8

// The banks.
const (
	Ints Bank = iota
	Floats
)

// BankOf returns the bank that holds a class.
func BankOf(class ssa.Class) Bank {
	if class.IsFloat() {
		return Floats
	}
	return Ints
}

// Mode says what an instruction does with an operand.
type Mode uint8

// The modes. An operand with none is absent.
const (
	Use     Mode = iota + 1 // read before any result is written
	LateUse                 // still read after that, so it cannot share the result's register
	Def
	Temp // written and read by the instruction alone
)

// Operand is a register and its part in an instruction.
type Operand struct {
	Reg  Reg
	Mode Mode
	// InMemory allows a spill slot. At most one operand has it, except in a Move.
	InMemory bool
}

// Late returns the operand as a LateUse.
func (o Operand) Late() Operand {
	if o.Mode == Use {
		o.Mode = LateUse
	}
	return o
}

// OrMemory returns the operand with InMemory set.
func (o Operand) OrMemory() Operand {
	o.InMemory = true
	return o
}

// Out returns the operand that writes r.
func Out(r Reg) Operand { return Operand{Reg: r, Mode: Def} }

// In returns the operand that reads r.
func In(r Reg) Operand { return Operand{Reg: r, Mode: Use} }

// Op is an operation. Each target numbers its own from FirstTargetOp.
type Op uint8

// The operations that all targets have.
const (
	Nop    Op = iota
	Move      // all of Ops[A] to Ops[Dst]; Size is the size of a register
	Jump      // to the block's successor
	Raw       // ssa.Func.Raws[Imm]
	Trap      // these three the target encodes
	Call      // of Place if that is a symbol, else of register Disp; Imm is the ssa.Site
	Return    // Imm is the ssa.Site
	FirstTargetOp
)

// The places of an instruction's operands. Only Dst can be a Def.
const (
	Dst = iota
	A
	B     // also the base of an address
	Index // of an address, or a third operand
	Extra
	numOperands
)

// PlaceKind says what an address is relative to, besides its registers.
type PlaceKind uint8

// The kinds of place.
const (
	NoPlace    PlaceKind = iota // the instruction has no address
	AtRegs                      // the registers alone
	AtSymbol                    // symbol ID
	AtSlot                      // stack slot ID
	AtSpill                     // spill slot ID
	AtArgs                      // the function's stack arguments
	AtCallArgs                  // the stack arguments of its calls
)

// Place is the constant part of an address.
type Place struct {
	Kind PlaceKind
	ID   int32
	Disp int32
}

// InFrame reports whether the place is on the stack.
func (p Place) InFrame() bool { return p.Kind >= AtSlot }

// SpillPlace returns the place of a spill slot.
func SpillPlace(r Reg) Place { return Place{Kind: AtSpill, ID: int32(^r)} }

// Symbols that are not the module's.
const (
	PoolSymbol = -1 // the function's constants and jump tables
	GOTSymbol  = -2 // the global offset table
	TLSSymbol  = -3 // the C library's __tls_get_addr, which has a third underscore on i386
)

// Inst is a machine instruction. Apart from Op, the operands and the register sets, its fields are the target's to use.
type Inst struct {
	Op    Op
	Size  uint8 // of the operands, in bytes
	Cond  ssa.Cond
	Scale uint8
	Code  uint32 // which of a family of instructions
	Ops   [numOperands]Operand
	Place Place
	Line  int32
	Imm   int64

	Uses, Clobbers RegSet // physical registers that are read and written besides the operands

	Tied  bool // it is shorter if Ops[Dst] and Ops[A] are one register
	Remat bool // it reads no register, and can be repeated instead of keeping its result
}

// Block is a run of instructions that ends with a jump of some kind.
type Block struct {
	First, End int32 // in Func.Insts
	Kind       ssa.Kind
	Doomed     bool // it only leads to a trap
	Table      int32
	Freq       float32
	Loop       int32 // the header of the innermost loop, or 0
	Succs      []int32
	Preds      []int32
}

// Func is a function in machine instructions. Its blocks are in reverse postorder and have no critical edges.
type Func struct {
	Source *ssa.Func
	Arena  *arena.Arena
	Insts  []Inst
	Blocks []Block
	Banks  []Bank // of each register, physical ones included
	Frame  Frame

	Pool      []byte
	tables    []int32 // where each jump table starts in Pool
	Callees   []int32 // the symbols that it calls
	Uncertain stackinfo.Doubts
}

// Registers describes a target's registers.
type Registers struct {
	Order        [2][]Reg // those that can be allocated, by bank, the best first
	CalleeSaved  RegSet
	FramePointer Reg    // which is not allocated in a function that needs it
	Scratch      [2]Reg // never allocated; each can hold a value of its bank while registers change places
}

// volatile returns the allocatable registers that a call may change.
func (r *Registers) volatile() RegSet {
	return (SetOf(r.Order[Ints]...) | SetOf(r.Order[Floats]...)) &^ r.CalleeSaved
}

// Target is an instruction set. It must not change the instructions of package ssa that it is given.
type Target interface {
	Registers() *Registers

	// Select emits the instructions for one of package ssa, with the result in dst. It is not given what the
	// Selector does itself: calls, returns, parameters and raw code.
	Select(s *Selector, dst Reg, in *ssa.Inst)
	// SelectBranch emits the one instruction that ends a block by testing a comparison.
	SelectBranch(s *Selector, test *ssa.Inst)
	// SelectSwitch emits the one instruction that ends a block by jumping to an address.
	SelectSwitch(s *Selector, address ssa.Value)
	// CalleeReg returns the register in which a call wants its callee, or false if it can name the symbol.
	CalleeReg(callee *ssa.Inst, site *ssa.Site) (Reg, bool)
	// ClearsUpperHalf reports whether the register of a W that comes from op holds it zero-extended.
	ClearsUpperHalf(op ssa.Op) bool

	// Prologue settles the frame's Size, and builds the frame.
	Prologue(e *Emitter)
	// Encode writes an instruction whose registers have been allocated.
	Encode(e *Emitter, in *Inst)
	// EncodeBranch writes what SelectBranch emitted: a jump to the label if cond holds.
	EncodeBranch(e *Emitter, in *Inst, cond ssa.Cond, to Label)
	// PutJump appends a jump of the given size, or, if the distance from its start is too far for that, a longer one.
	// code is what was given to Emitter.JumpIf, or Always.
	PutJump(text []byte, code uint32, size int, distance int64) []byte
	// PadLoop appends the padding that a loop which starts at the end of text is worth.
	PadLoop(text []byte, offset int) []byte
}
