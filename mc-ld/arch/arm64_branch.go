package arch

const arm64NopBytes = "\x1f\x20\x03\xd5"

// ARM64Jump is B or BL.
var ARM64Jump = Branch{Extensible: true, Bits: 28, nop: arm64NopBytes, Field: &jumpField}

var (
	arm64ConditionalBranch = Branch{Bits: 21, nop: arm64NopBytes, Field: &literalField}
	arm64TestBranch        = Branch{Bits: 16, nop: arm64NopBytes, Field: &testField}
)

var arm64Code = []Mark{{0, "$x"}}

// Both thunks work at any address, and hold no data.
var (
	arm64PageThunk = Thunk{Size: 12, Name: "veneer", Marks: arm64Code, Write: func(b []byte, addr, to uint64) {
		arm64Address(b, addr, to)
		words(b[4:], arm64Add|16<<5|16, arm64BR|16<<5)
		low12Fields[0].Put(b[4:], to)
	}}
	arm64FarThunk = Thunk{Size: 28, Name: "veneer", Marks: arm64Code, Write: func(b []byte, addr, to uint64) {
		words(b, 0x10000011, // adr x17, .
			arm64MovZ|16, arm64MovK|arm64Shift16|16, arm64MovK|2*arm64Shift16|16, arm64MovK|3*arm64Shift16|16,
			0x8b110210, // add x16, x16, x17
			arm64BR|16<<5)
		for group := range movFields {
			movFields[group].Put(b[4+4*group:], to-addr)
		}
	}}
)

func arm64Thunk(r Route) *Thunk {
	if fitsSigned(r.Distance, 32) { // half of ADRP's reach, since the thunk is not where the branch is
		return &arm64PageThunk
	}
	return &arm64FarThunk
}

// arm64JumpTo writes a B.
func arm64JumpTo(b []byte, place, to uint64) {
	words(b, arm64B)
	ARM64Jump.Aim(b, place, to)
}

// LandingPad stands near a function that a thunk may not jump to. Under branch target identification an indirect
// jump must arrive at a BTI instruction, which a compiler omits from a function whose address is never taken.
var LandingPad = Thunk{Size: 8, Name: "bti_veneer", Marks: arm64Code, Write: func(b []byte, addr, to uint64) {
	words(b, arm64BTIc)
	arm64JumpTo(b[4:], addr+4, to)
}}

// IsLandingPad reports whether a thunk may jump to AArch64 code that starts with these bytes.
func IsLandingPad(code []byte) bool {
	if len(code) < 4 {
		return false
	}
	switch le.Uint32(code) {
	case arm64BTIc, 0xd503249f, 0xd50324df, 0xd503233f, 0xd503237f: // bti c, bti j, bti jc, paciasp, pacibsp
		return true
	}
	return false
}
