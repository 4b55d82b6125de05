package arch

// AArch64's TLS rewrites. Each instruction has its own relocation, and is replaced by itself:
//
//	descriptor                     initial exec                        local exec
//	adrp x0, :tlsdesc:v            adrp x0, :gottprel:v                movz x0, :tprel_g1:v
//	ldr  x1, [x0, :tlsdesc_lo12:v] ldr  x0, [x0, :gottprel_lo12:v]     movk x0, :tprel_g0_nc:v
//	add  x0, x0, :tlsdesc_lo12:v   nop                                 nop
//	blr  x1                        nop                                 nop

import "math"

// What rewritten code needs.
var (
	arm64TPHigh      = Reloc{Of: TPOffset, Size: 4, Field: &movFields[1], Max: math.MaxUint32}
	arm64TPLow       = Reloc{Of: TPOffset, Size: 4, Field: &movFields[0]}
	arm64SlotPage    = Reloc{Of: TPSlot, From: Page, Size: 4, Field: &adrpField, Min: -1 << 32, Max: 1<<32 - 1}
	arm64SlotLoad    = Reloc{Of: TPSlot, Size: 4, Field: &low12Fields[3], LowBits: true, Align: 7}
	arm64SlotLiteral = Reloc{Of: TPSlot, From: Place, Size: 4, Field: &literalField, Min: -1 << 20, Max: 1<<20 - 1, Align: 3}
	arm64SlotHigh    = Reloc{Of: TPSlot, From: FromGOT, Size: 4, Put: putSigned16High, Min: -1 << 32, Max: 1<<32 - 1}
	arm64SlotLow     = Reloc{Of: TPSlot, From: FromGOT, Size: 4, Field: &movFields[0]}
)

// word returns the instruction at the place.
func (s *Site) word() uint32 { return le.Uint32(s.In[s.Offset:]) }

// replace ends a Rewrite with a new instruction at the place.
func (s *Site) replace(instruction uint32, r *Reloc) bool {
	if s.Out != nil {
		le.PutUint32(s.Out[s.Offset:], instruction)
	}
	return s.become(r, 0)
}

// arm64Step replaces an instruction of a sequence that leaves a variable's offset in x0. For InitialExec it becomes
// the given one. For LocalExec it becomes the one that holds part of the offset, or a no-op.
func arm64Step(s *Site, goal Goal, initial uint32, slot, part *Reloc) bool {
	switch {
	case goal != LocalExec && arm64WholeSlot(s, goal):
		return true
	case goal == AsIs:
		return false
	case goal == InitialExec:
		return s.replace(initial, slot)
	case part == &arm64TPHigh:
		return s.replace(arm64MovZ|arm64Shift16, part)
	case part == &arm64TPLow:
		return s.replace(arm64MovK, part)
	}
	return s.replace(arm64Nop, &nothing)
}

func arm64DescriptorPage(s *Site, goal Goal) bool {
	return arm64Step(s, goal, arm64ADRP, &arm64SlotPage, &arm64TPHigh)
}

func arm64DescriptorLoad(s *Site, goal Goal) bool {
	return arm64Step(s, goal, arm64Load, &arm64SlotLoad, &arm64TPLow)
}

func arm64DescriptorRest(s *Site, goal Goal) bool { return arm64Step(s, goal, arm64Nop, &nothing, nil) }

// The tiny code model has "ldr x1, :tlsdesc:v; adr x0, :tlsdesc:v; blr x1".

func arm64TinyDescriptorLoad(s *Site, goal Goal) bool {
	return arm64Step(s, goal, 0x58000000, &arm64SlotLiteral, &arm64TPHigh) // ldr x0, literal
}

func arm64TinyDescriptorAddress(s *Site, goal Goal) bool {
	return arm64Step(s, goal, arm64Nop, &nothing, &arm64TPLow)
}

// The large one has "movz x0, …; movk x0, …; ldr x1, [got, x0]; add x0, got, x0; blr x1".

func arm64LargeDescriptorHigh(s *Site, goal Goal) bool {
	return arm64Step(s, goal, s.word(), &arm64SlotHigh, &arm64TPHigh)
}

func arm64LargeDescriptorLow(s *Site, goal Goal) bool {
	return arm64Step(s, goal, s.word(), &arm64SlotLow, &arm64TPLow)
}

func arm64LargeDescriptorLoad(s *Site, goal Goal) bool {
	return arm64Step(s, goal, s.word()&^31, &nothing, nil)
}

// isGetAddrCall reports whether code is "adrp x0, …; add x0, x0, …; bl …; nop".
func isGetAddrCall(code []byte) bool {
	return code != nil && le.Uint32(code)&0x9f00001f == arm64ADRP && le.Uint32(code[4:])&0xffc003ff == arm64Add &&
		le.Uint32(code[8:])>>26 == 0x25 && le.Uint32(code[12:]) == arm64Nop
}

func arm64GeneralPage(s *Site, goal Goal) bool {
	return isGetAddrCall(s.code(0, 16)) && arm64DescriptorPage(s, goal)
}

func arm64GeneralAdd(s *Site, goal Goal) bool {
	if goal == AsIs || !isGetAddrCall(s.code(-4, 16)) {
		return arm64WholeSlot(s, goal)
	}
	if !s.nextAt(4) {
		return s.fail("followed by a call of __tls_get_addr")
	}
	if s.Out != nil {
		words(s.Out[s.Offset+4:], 0xd53bd041, 0x8b000020) // mrs x1, tpidr_el0; add x0, x1, x0
	}
	s.TookNext = true
	return arm64DescriptorLoad(s, goal)
}

func arm64InitialPage(s *Site, goal Goal) bool {
	return goal == LocalExec && s.replace(arm64MovZ|arm64Shift16|s.word()&31, &arm64TPHigh)
}

func arm64InitialLoad(s *Site, goal Goal) bool {
	if goal != LocalExec {
		return arm64WholeSlot(s, goal)
	}
	reg := s.word() & 31
	if s.word()&0xffc003e0 != arm64Load|reg<<5 {
		return s.fail("ldr xN, [xN, :gottprel_lo12:v], with one register")
	}
	return s.replace(arm64MovK|reg, &arm64TPLow)
}
