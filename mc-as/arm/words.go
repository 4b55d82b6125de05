package arm

import (
	"math/bits"

	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

// Instruction words, with the condition "always" and all operands zero. Chapter A5 of the ARMv7-A Architecture
// Reference Manual has their fields.
const (
	and       uint32 = 0xe0000000
	eor       uint32 = 0xe0200000
	sub       uint32 = 0xe0400000
	rsb       uint32 = 0xe0600000
	add       uint32 = 0xe0800000
	adc       uint32 = 0xe0a00000
	sbc       uint32 = 0xe0c00000
	tst       uint32 = 0xe1100000
	teq       uint32 = 0xe1300000
	cmp       uint32 = 0xe1500000
	cmn       uint32 = 0xe1700000
	orr       uint32 = 0xe1800000
	mov       uint32 = 0xe1a00000
	bic       uint32 = 0xe1c00000
	mvn       uint32 = 0xe1e00000
	setsFlags uint32 = 1 << 20
	immediate uint32 = 1 << 25
	byCount   uint32 = 1 << 4 // the shift's count is in a register

	movw  uint32 = 0xe3000000
	movt  uint32 = 0xe3400000
	sxtb  uint32 = 0xe6af0070
	sxth  uint32 = 0xe6bf0070
	ubfx  uint32 = 0xe7e00050
	mul   uint32 = 0xe0000090
	mla   uint32 = 0xe0200090
	mls   uint32 = 0xe0600090
	umull uint32 = 0xe0800090
	smmul uint32 = 0xe750f010

	str     uint32 = 0xe5000000 // these two have an offset of 12 bits
	strb    uint32 = 0xe5400000
	strh    uint32 = 0xe14000b0 // these three one of 8
	ldrsb   uint32 = 0xe15000d0
	ldrsh   uint32 = 0xe15000f0
	vstr    uint32 = 0xed000a00 // and this 8 bits that count words
	loads   uint32 = 1 << 20
	ldr            = str | loads
	upwards uint32 = 1 << 23
	early   uint32 = 1 << 24 // without it, the offset is added after the access, to the base itself
	updates uint32 = 1 << 21 // the base

	push  uint32 = 0xe92d0000
	pop   uint32 = 0xe8bd0000
	vpush uint32 = 0xed2d0b00
	vpop  uint32 = 0xecbd0b00

	double      uint32 = 1 << 8
	vmul        uint32 = 0xee200a00
	vadd        uint32 = 0xee300a00
	vsub        uint32 = 0xee300a40
	vdiv        uint32 = 0xee800a00
	vmovConst   uint32 = 0xeeb00a00
	vmov        uint32 = 0xeeb00a40
	vneg        uint32 = 0xeeb10a40
	vcmp        uint32 = 0xeeb40a40
	vcmpZero    uint32 = 0xeeb50a40
	vcvt        uint32 = 0xeeb70ac0 // the size is the operand's
	vcvtFromU   uint32 = 0xeeb80a40
	vcvtFromS   uint32 = 0xeeb80ac0
	vcvtToU     uint32 = 0xeebc0ac0
	vcvtToS     uint32 = 0xeebd0ac0
	vmovToFloat uint32 = 0xee000a10
	vmovToInt   uint32 = 0xee100a10
	upperSingle uint32 = 1 << 7
	vmovJoin    uint32 = 0xec400b10
	vmrs        uint32 = 0xeef1fa10 // copies the flags of vcmp to those that conditions test

	b     uint32 = 0xea000000
	bl    uint32 = 0xeb000000
	bx    uint32 = 0xe12fff10
	blx   uint32 = 0xe12fff30
	svc   uint32 = 0xef000000
	udf   uint32 = 0xe7f000f0
	mrcTP uint32 = 0xee1d0f70 // reads the thread pointer
)

// ahead is how far past an instruction pc points while it runs.
const ahead = 8

func rm(r mach.Reg) uint32 { return uint32(r & 15) }
func rs(r mach.Reg) uint32 { return rm(r) << 8 }
func rd(r mach.Reg) uint32 { return rm(r) << 12 }
func rn(r mach.Reg) uint32 { return rm(r) << 16 }

// when gives an instruction a condition.
func when(condition, word uint32) uint32 { return word&(1<<28-1) | condition<<28 }

// sized returns the bit that makes a floating-point instruction work on the class.
func sized(class ssa.Class) uint32 {
	if class == ssa.D {
		return double
	}
	return 0
}

// half places the low 16 bits of n for movw and movt.
func half(n uint32) uint32 { return n&0xf000<<4 | n&0xfff }

// rotated returns n as an immediate operand: 8 bits, rotated right by an even count.
func rotated(n uint32) (uint32, bool) {
	for count := 0; count < 32; count += 2 {
		if low := bits.RotateLeft32(n, count); low < 256 {
			return immediate | uint32(count)<<7 | low, true
		}
	}
	return 0, false
}

// withImmediate returns an instruction with n as its second operand, or its twin that takes -n or the complement of n.
func withImmediate(op, n uint32) (uint32, bool) {
	if operand, ok := rotated(n); ok {
		return op | operand, true
	}
	switch op {
	case add, sub:
		op, n = op^add^sub, -n
	case cmp, cmn:
		op, n = op^cmp^cmn, -n
	case and, bic:
		op, n = op^and^bic, ^n
	case adc, sbc:
		op, n = op^adc^sbc, ^n
	case mov:
		if n < 1<<16 {
			return movw | half(n), true
		}
		op, n = mvn, ^n
	}
	operand, ok := rotated(n)
	return op | operand, ok
}

// offsetLimit returns the power of two that the offset of a load or store must stay below.
func offsetLimit(word uint32) int64 {
	return [...]int64{1 << 8, 1 << 12, 0, 1 << 10}[word>>26&3]
}

// withOffset returns a load or store with an offset that is within its limit.
func withOffset(word uint32, offset int64) uint32 {
	n := uint32(max(offset, -offset))
	if offset >= 0 {
		word |= upwards
	}
	switch offsetLimit(word) {
	case 1 << 8:
		return word | n&0xf0<<4 | n&15
	case 1 << 10:
		return word | n/4
	}
	return word | n
}

// withIndex returns an integer load or store whose offset is a register.
func withIndex(word uint32) uint32 {
	if offsetLimit(word) == 1<<8 {
		return word&^(1<<22) | upwards
	}
	return word | 1<<25 | upwards
}
