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

// Find843419 returns the offset of the instruction to move if code starts with the sequence, or else 0.
func Find843419(code []byte) int {
	if len(code) < 12 || le.Uint32(code)&0x9f000000 != arm64ADRP {
		return 0
	}
	reg, second, third := le.Uint32(code)&31, le.Uint32(code[4:]), le.Uint32(code[8:])
	usesPage := func(instruction uint32) bool { return instruction&0x3b0003e0 == 0x39000000|reg<<5 }
	const branchOrSystem = 0x14000000
	switch {
	case !isLoadOrStore(second) || loadsInteger(second) && second&31 == reg:
		return 0
	case usesPage(third):
		return 8
	case len(code) >= 16 && usesPage(le.Uint32(code[12:])) && (third&0x1c000000 != branchOrSystem || third>>24 == 0xd5):
		return 12
	}
	return 0
}

func isLoadOrStore(instruction uint32) bool { return instruction&0x0a000000 == 0x08000000 }

// loadsInteger reports whether an instruction is a plain LDR, LDRB or LDRH of one general register.
func loadsInteger(instruction uint32) bool { return instruction&0x3fc00000 == 0x39400000 }

// The same cores can get a 64-bit multiply-accumulate wrong when it comes straight after a memory access
// (erratum 835769). The cure is the same, for the multiplication.

// Is835769 reports whether code starts with such a pair.
func Is835769(code []byte) bool {
	if len(code) < 8 || code[7] != 0x9b {
		return false
	}
	first, second := le.Uint32(code), le.Uint32(code[4:])
	operation, addend := second>>21&7, second>>10&31
	if !isLoadOrStore(first) || operation != 0 && operation&3 != 1 || addend == 31 { // not MADD, SMADDL, UMADDL or their SUB forms
		return false
	}
	loaded := first & 31 // a multiplication that waits for the load is safe
	return !loadsInteger(first) || loaded != addend && loaded != second>>5&31 && loaded != second>>16&31
}

// A detour has room for a moved instruction, and then jumps to the one after its old place, which is its destination.
var (
	Detour843419 = Thunk{Size: 8, Name: "erratum_843419", Marks: arm64Code, Write: writeDetour}
	Detour835769 = Thunk{Size: 8, Name: "erratum_835769", Marks: arm64Code, Write: writeDetour}
)

func writeDetour(b []byte, addr, to uint64) { arm64JumpTo(b[4:], addr+4, to+4) }

// Divert replaces the instruction in code, which is at place, with a jump to its detour.
func Divert(code []byte, place, detour uint64) { arm64JumpTo(code, place, detour) }
