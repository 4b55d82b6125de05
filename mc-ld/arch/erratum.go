package arch

// Early Cortex-A53 cores can compute a wrong address in this sequence (erratum 843419, in Arm's notice EPM-048406):
//
//	1. ADRP xN, in one of the last two words of a 4 KiB page
//	2. a load or store that does not write xN
//	3. optionally, one instruction that is not a branch
//	4. a load or store with an unsigned offset from xN
//
// The cure is to move the fourth instruction elsewhere, with a jump to it and a jump back. Moving one that was safe
// does no harm, so the tests below lean that way.

// ErratumOffset is the first of the two offsets in a page at which the sequence can start.
const ErratumOffset = 0xff8

// FindErratum returns the offset of the instruction to move if code starts with the sequence, or else 0.
func FindErratum(code []byte) int {
	if len(code) < 12 || le.Uint32(code)&0x9f000000 != arm64ADRP {
		return 0
	}
	reg, second, third := le.Uint32(code)&31, le.Uint32(code[4:]), le.Uint32(code[8:])
	usesPage := func(instruction uint32) bool { return instruction&0x3b0003e0 == 0x39000000|reg<<5 }
	const loadOrStore, branchOrSystem = 0x08000000, 0x14000000
	switch {
	case second&0x0a000000 != loadOrStore || loadsInteger(second) && second&31 == reg:
		return 0
	case usesPage(third):
		return 8
	case len(code) >= 16 && usesPage(le.Uint32(code[12:])) && (third&0x1c000000 != branchOrSystem || third>>24 == 0xd5):
		return 12
	}
	return 0
}

// loadsInteger reports whether an instruction is a plain LDR, LDRB or LDRH of one general register.
func loadsInteger(instruction uint32) bool { return instruction&0x3fc00000 == 0x39400000 }

// Detour has room for a moved instruction, and then jumps back to the one after its old place, its destination.
var Detour = Thunk{Size: 8, Name: "erratum_843419", Marks: arm64Code,
	Write: func(b []byte, addr, to uint64) { arm64JumpTo(b[4:], addr+4, to+4) }}

// Divert moves the relocated instruction in code, which is at place, into a Detour.
func Divert(code []byte, place uint64, detour []byte, addr uint64) {
	copy(detour, code[:4])
	arm64JumpTo(code, place, addr)
}
