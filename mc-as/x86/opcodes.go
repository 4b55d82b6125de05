package x86

import (
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

// The operations. "rm" is Ops[B], or, if the instruction has a Place, the memory at that plus Ops[B] and Ops[Index].
// A test is Code applied to Ops[Extra] or Imm, and rm.
const (
	opConst      = mach.FirstTargetOp + iota // Dst = Imm
	opLoad                                   // Dst = Code(rm), with Imm if Code takes one
	opStore                                  // Code(rm, A or Imm)
	opBinary                                 // Dst = A Code rm
	opInPlace                                // Dst = Code(A), with Imm if Code takes one
	opFromVector                             // Dst = the low bits of A, or the second four bytes if Imm is 1
	opJoin                                   // Dst = the double whose halves are A and B
	opDouble                                 // Code(rm) on dx and ax: multiplication or division
	opSet                                    // Dst = whether the test gives Cond
	opSelect                                 // Dst = Index if the test gives Cond, else A; Scale is its size
	opCarry                                  // Dst = A plus (Below) or minus (AboveEq) the test's carry; Scale is its size
	opBranch                                 // on the test
	opSwitch                                 // jump to rm
	opFromGOT                                // Dst = the address of Place's symbol; B is i386's table
	opGOT                                    // Dst = the address of i386's table
	opThread                                 // Dst = this thread's copy of Place's symbol; Code is the ssa.Access
	opBlit                                   // Imm bytes from B to A; a long one counts in Index
	opAlloca                                 // Dst = A more bytes of stack
	opSyscall                                // Imm is how many bytes of arguments are on the stack
)

// opcode is an instruction that has a ModRM byte: its last opcode byte, and the fields below.
// That of an integer instruction is the one for full-size operands.
type opcode uint32

const (
	escape opcode = 1 << 8 // 0f comes first

	prefixShift        = 9
	prefix66    opcode = 1 << prefixShift
	single      opcode = 2 << prefixShift // f3
	double      opcode = 3 << prefixShift // f2

	digitShift        = 11 // the ModRM byte's middle field is part of the opcode
	hasDigit   opcode = 1 << 14

	imm8     opcode = 1 << 15 // a byte follows
	imm32    opcode = 1 << 16 // a number of the operands' size follows, but at most four bytes
	immShort opcode = 1 << 17 // or, with 2 added to the opcode, a signed byte

	fromByte opcode = 1 << 18 // rm is a byte whatever the size
	commutes opcode = 1 << 19
	merges   opcode = 1 << 20 // it keeps part of its result's register, and so waits for that unless it is cleared
)

func digit(n opcode) opcode { return hasDigit | n<<digitShift }

// The integer instructions. Those of the arithmetic group go from rm to a register.
const (
	add  = 0x03 | commutes
	or   = 0x0b | commutes
	adc  = opcode(0x13)
	sbb  = opcode(0x1b)
	and  = 0x23 | commutes
	sub  = opcode(0x2b)
	xor  = 0x33 | commutes
	cmp  = opcode(0x3b)
	imul = escape | 0xaf | commutes

	test     = opcode(0x85)
	xchg     = opcode(0x87)
	store    = opcode(0x89)
	load     = opcode(0x8b)
	lea      = opcode(0x8d)
	movzxb   = escape | 0xb6 | fromByte
	movzxw   = escape | 0xb7
	movsxb   = escape | 0xbe | fromByte
	movsxw   = escape | 0xbf
	movsxd   = opcode(0x63)
	cmov     = escape | 0x40
	setcc    = escape | 0x90 | fromByte | hasDigit
	imulImm  = 0x69 | imm32 | immShort
	storeImm = 0xc7 | hasDigit | imm32
	testImm  = 0xf7 | hasDigit | imm32
	not      = 0xf7 | hasDigit | 2<<digitShift
	neg      = 0xf7 | hasDigit | 3<<digitShift
	callRM   = 0xff | hasDigit | 2<<digitShift
	jumpRM   = 0xff | hasDigit | 4<<digitShift
)

// The vector instructions. Those without a prefix here take single or double.
const (
	loadVector  = escape | 0x10
	storeVector = escape | 0x11
	movaps      = escape | 0x28
	fromInt     = escape | 0x2a | merges
	toInt       = escape | 0x2c
	ucomiss     = escape | 0x2e
	xorps       = escape | 0x57 | commutes
	convert     = escape | 0x5a | merges
	punpckldq   = prefix66 | escape | 0x62
	toVector    = prefix66 | escape | 0x6e
	pshufd      = prefix66 | escape | 0x70 | imm8
	fromVector  = prefix66 | escape | 0x7e
)

var (
	integerOps = [...]opcode{ssa.Add: add, ssa.Mul: imul, ssa.And: and, ssa.Or: or, ssa.Xor: xor, ssa.Sub: sub}
	floatOps   = [...]opcode{
		ssa.Add: escape | 0x58 | commutes, ssa.Mul: escape | 0x59 | commutes, ssa.Sub: escape | 0x5c, ssa.Div: escape | 0x5e,
	}
	// The digits of the shifts, and of the group that works on dx and ax.
	shiftDigits  = [...]opcode{ssa.Rotr: 1, ssa.Shl: 4, ssa.Shr: 5, ssa.Sar: 7}
	doubleDigits = [...]opcode{ssa.UMulHigh: 4, ssa.MulHigh: 5, ssa.UDiv: 6, ssa.URem: 6, ssa.Div: 7, ssa.Rem: 7}
)

// withImm returns the form of an arithmetic instruction that changes rm by a number.
func (op opcode) withImm() opcode { return 0x81 | digit(op>>3&7) | imm32 | immShort }

// toRM returns the form of an arithmetic instruction that changes rm by a register.
func (op opcode) toRM() opcode { return op - 2 }

func shiftByImm(op ssa.Op) opcode { return 0xc1 | digit(shiftDigits[op]) | imm8 }

func shiftByCount(op ssa.Op) opcode { return 0xd3 | digit(shiftDigits[op]) }

func onDouble(op ssa.Op) opcode { return 0xf7 | digit(doubleDigits[op]) }

// scalar returns the prefix of the vector instructions that work on one number of the given size.
func scalar(size int64) opcode {
	switch size {
	case 4:
		return single
	case 8:
		return double
	}
	return 0
}

// The condition codes. A comparison of floats is made so that "less" is "above", which a NaN makes false.
const (
	ifBelow    = 0x2
	ifEqual    = 0x4
	ifNotEqual = 0x5
	ifParity   = 0xa
	ifGreater  = 0xf
)

var conditions = [...]uint32{
	ssa.Eq: 0x4, ssa.Ne: 0x5, ssa.Lt: 0xc, ssa.Ge: 0xd, ssa.Le: 0xe, ssa.Gt: 0xf,
	ssa.Below: 0x2, ssa.AboveEq: 0x3, ssa.BelowEq: 0x6, ssa.Above: 0x7,
	ssa.FEq: 0x4, ssa.FNe: 0x5, ssa.FLt: 0x7, ssa.FNotLt: 0x6, ssa.FLe: 0x3, ssa.FNotLe: 0x2,
	ssa.Ordered: 0xb, ssa.Unordered: 0xa,
}
