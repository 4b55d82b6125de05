package aarch64

import (
	"math/bits"

	"mc/mc-as/armfamily"
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

// Instruction words, for 32 bits or single precision, with all operands zero. Chapter C4 of the Arm Architecture
// Reference Manual has their fields.
const (
	wide   uint32 = 1 << 31 // makes an integer instruction work on 64 bits
	double uint32 = 1 << 22

	add          uint32 = 0x0b000000
	sub          uint32 = 0x4b000000
	setsFlags    uint32 = 1 << 29
	extended     uint32 = 1 << 21
	addImmediate uint32 = 0x1a000000 // flips add or sub to its form with an immediate
	negated             = add ^ sub  // flips between them

	and              uint32 = 0x0a000000
	orr              uint32 = 0x2a000000
	eor              uint32 = 0x4a000000
	ands             uint32 = 0x6a000000
	complemented     uint32 = 1 << 21
	logicalImmediate uint32 = 0x18000000 // flips one of these to its form with an immediate

	movn uint32 = 0x12800000
	movz uint32 = 0x52800000
	movk uint32 = 0x72800000
	adr  uint32 = 0x10000000
	adrp uint32 = 0x90000000

	sbfm   uint32 = 0x13000000
	ubfm   uint32 = 0x53000000
	extr   uint32 = 0x13800000
	lslv   uint32 = 0x1ac02000
	udiv   uint32 = 0x1ac00800
	sdiv   uint32 = 0x1ac00c00
	madd   uint32 = 0x1b000000
	smaddl uint32 = 0x9b200000
	umaddl uint32 = 0x9ba00000
	msub   uint32 = 1 << 15 // makes one of those three subtract
	smulh  uint32 = 0x9b407c00
	umulh  uint32 = 0x9bc07c00
	csel   uint32 = 0x1a800000
	csinc  uint32 = 0x1a800400
	csinv  uint32 = 0x5a800000
	csneg  uint32 = 0x5a800400

	fmul        uint32 = 0x1e200800
	fdiv        uint32 = 0x1e201800
	fadd        uint32 = 0x1e202800
	fsub        uint32 = 0x1e203800
	fneg        uint32 = 0x1e214000
	fcvtToD     uint32 = 0x1e22c000
	fcvtToS     uint32 = 0x1e624000
	fcmp        uint32 = 0x1e202000
	fcmpZero    uint32 = 0x1e202008
	fmovConst   uint32 = 0x1e201000
	scvtf       uint32 = 0x1e220000
	ucvtf       uint32 = 0x1e230000
	fcvtzs      uint32 = 0x1e380000
	fcvtzu      uint32 = 0x1e390000
	fmovToInt   uint32 = 0x1e260000
	fmovToFloat uint32 = 0x1e270000
	moviZero    uint32 = 0x2f00e400
	orrVector   uint32 = 0x4ea01c00

	store        uint32 = 0x38000000 // of a byte, with a signed offset of 9 bits
	load         uint32 = 0x38400000
	loadSignedX  uint32 = 0x38800000
	loadSignedW  uint32 = 0x38c00000
	loads               = load ^ store
	vector       uint32 = 1 << 26
	quad         uint32 = vector | 1<<23
	scaledOffset uint32 = 1 << 24
	preIndexed   uint32 = 3 << 10
	postIndexed  uint32 = 1 << 10
	indexed      uint32 = 0x00200800
	scaledIndex  uint32 = 1 << 12

	pairPost uint32 = 0x28800000
	pairAt   uint32 = 0x29000000
	pairPre  uint32 = 0x29800000

	b       uint32 = 0x14000000
	bl      uint32 = 0x94000000
	bCond   uint32 = 0x54000000
	cbz     uint32 = 0x34000000
	tbz     uint32 = 0x36000000
	nonzero uint32 = 1 << 24 // turns those two into cbnz and tbnz
	br      uint32 = 0xd61f0000
	blr     uint32 = 0xd63f0000
	ret     uint32 = 0xd65f03c0
	svc     uint32 = 0xd4000001
	udf     uint32 = 0
	mrsTP   uint32 = 0xd53bd040 // reads the thread pointer
)

// The ways to extend a register, in place for a sum or an address.
const (
	uxtw uint32 = 2 << 13
	uxtx uint32 = 3 << 13
	sxtw uint32 = 6 << 13
)

func rd(r mach.Reg) uint32 { return uint32(r & 31) }
func rn(r mach.Reg) uint32 { return rd(r) << 5 }
func ra(r mach.Reg) uint32 { return rd(r) << 10 }
func rm(r mach.Reg) uint32 { return rd(r) << 16 }

// sized returns the bit that makes an instruction work on the class.
func sized(class ssa.Class) uint32 {
	return [...]uint32{ssa.L: wide, ssa.D: double, ssa.S: 0}[class]
}

// bitfield returns a bitfield move or extr, whose width is given twice.
func bitfield(op uint32, class ssa.Class, rotation, top uint32) uint32 {
	if class == ssa.L {
		op |= wide | 1<<22
	}
	return op | rotation&uint32(class.Width()-1)<<16 | top<<10
}

// withImmediate returns add or sub with n as its immediate, or its opposite with -n.
func withImmediate(op uint32, n int64) (uint32, bool) {
	op ^= addImmediate
	if n < 0 {
		op, n = op^negated, -n
	}
	if uint64(n) < 1<<12 {
		return op | uint32(n)<<10, true
	}
	return op | 1<<22 | uint32(n>>12)<<10, n&^0xfff000 == 0
}

// withMask returns a logical instruction with n as its immediate. That must be a run of ones, rotated within an element
// of 2 to 64 bits, which is repeated.
func withMask(op uint32, class ssa.Class, n int64) (uint32, bool) {
	mask := class.Unsigned(n)
	if class == ssa.W {
		mask |= mask << 32
	}
	if mask == 0 || ^mask == 0 {
		return 0, false
	}
	start := bits.TrailingZeros64(mask &^ bits.RotateLeft64(mask, 1)) // of a run
	runs := bits.RotateLeft64(mask, -start)
	ones := bits.TrailingZeros64(^runs)
	size := ones + bits.LeadingZeros64(runs)
	fields := uint32(size>>6<<12 | -start&(size-1)<<6 | (-2*size|(ones-1))&63)
	return op ^ logicalImmediate | sized(class) | fields<<10, size&(size-1) == 0 && bits.RotateLeft64(mask, size) == mask
}

// moveWords appends the instructions that put an integer in a register.
func moveWords(words []uint32, class ssa.Class, dst mach.Reg, n int64) []uint32 {
	halves, zeros, ones := int(class.Size()/2), 0, 0
	for i := range halves {
		switch uint16(n >> (16 * i)) {
		case 0:
			zeros++
		case 0xffff:
			ones++
		}
	}
	if word, ok := withMask(orr, class, n); ok && max(zeros, ones) < halves-1 {
		return append(words, word|rn(zr)|rd(dst))
	}
	op, fill := movz, uint16(0)
	if ones > zeros {
		op, fill = movn, 0xffff
	}
	for i := range halves {
		half := uint16(n >> (16 * i))
		if half == fill && (i > 0 || max(zeros, ones) < halves) {
			continue
		}
		if op == movn {
			half = ^half
		}
		words, op = append(words, op|sized(class)|uint32(i)<<21|uint32(half)<<5|rd(dst)), movk
	}
	return words
}

// accessWord returns the store, or one of the loads, for so many bytes of a register of the bank.
func accessWord(op uint32, bank mach.Bank, size int64) uint32 {
	switch {
	case size == 16:
		return op | quad
	case bank == mach.Floats:
		op |= vector
	}
	return op | uint32(bits.TrailingZeros64(uint64(size)))<<30
}

// accessScale returns the logarithm of the width of a load or store.
func accessScale(word uint32) uint32 {
	if word&quad == quad {
		return 4
	}
	return word >> 30
}

// pairWord returns the instruction that does two neighbouring accesses like the given one, and whether there is one.
func pairWord(mode, access uint32, first, second, base mach.Reg, offset int64) (uint32, bool) {
	scale := accessScale(access)
	word := mode | access&(vector|loads) | uint32(offset>>scale)&0x7f<<15 | ra(second) | rn(base) | rd(first)
	if access&vector != 0 {
		word |= (scale - 2) << 30
	} else {
		word |= (scale - 2) << 31
	}
	signed := access&quad == 1<<23
	return word, scale >= 2 && !signed && offset&(1<<scale-1) == 0 && armfamily.Fits(offset>>scale, 7)
}
