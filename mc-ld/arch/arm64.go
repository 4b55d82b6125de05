package arch

// AArch64, from Arm's AAELF64 and SysV ABI. Instructions are 32 bits, so an address takes several, each relocated:
//
//	adrp x0, sym              the 4 KiB page, counted from the instruction's own
//	add  x0, x0, :lo12:sym    the offset in that page
//
// Loads from the GOT are never rewritten. Code may jump between the two halves of different pairs, so no pair can be
// judged by itself.

import (
	"debug/elf"
	"fmt"
)

// Types that debug/elf lacks. Each of the first three starts a run.
const (
	arm64MovwPrel    = 287
	arm64MovwGOTOff  = 300
	arm64MovwDTPRel  = 523
	arm64GOTRel64    = 307
	arm64GOTRel32    = 308
	arm64PLT32       = 314
	arm64GOTPCRel32  = 315
	arm64TLSLDAddLo  = 519
	arm64TLSLDMovwG1 = 520
	arm64TLSLDMovwG0 = 521
	arm64TLSLDLoad19 = 522
)

// Instructions, with zero in their variable fields.
const (
	arm64Nop  = 0xd503201f
	arm64BTIc = 0xd503245f
	arm64B    = 0x14000000
	arm64ADRP = 0x90000000
	arm64Add  = 0x91000000
	arm64Load = 0xf9400000 // ldr xt, [xn, #offset]
	arm64MovZ = 0xd2800000
	arm64MovK = 0xf2800000
	arm64BR   = 0xd61f0000

	arm64Shift16 = 1 << 21 // of MOVZ and MOVK
)

func newARM64() *Arch {
	a := &Arch{
		Is64:          true,
		Rela:          true,
		Base:          0x400000,
		MaxPageSize:   0x10000,
		Interpreter:   "/lib/ld-linux-aarch64.so.1",
		Nop:           []byte(arm64NopBytes),
		Relocs:        arm64Relocs(),
		RelocName:     arm64RelocName,
		ThreadPointer: func(tls *elf.Prog64) uint64 { return blockAbove(tls, 16) },
		Thunk:         arm64Thunk,
	}
	d := &a.Dynamic
	d.Absolute, d.Relative, d.IRelative = uint32(elf.R_AARCH64_ABS64), uint32(elf.R_AARCH64_RELATIVE), uint32(elf.R_AARCH64_IRELATIVE)
	d.Copy, d.GlobDat, d.JumpSlot = uint32(elf.R_AARCH64_COPY), uint32(elf.R_AARCH64_GLOB_DAT), uint32(elf.R_AARCH64_JUMP_SLOT)
	d.DTPMod, d.DTPOff = uint32(elf.R_AARCH64_TLS_DTPMOD64), uint32(elf.R_AARCH64_TLS_DTPREL64)
	d.TPOff, d.TLSDesc = uint32(elf.R_AARCH64_TLS_TPREL64), uint32(elf.R_AARCH64_TLSDESC)
	return a
}

func arm64RelocName(typ uint32) string {
	// In most runs, every other type is the unchecked form of the one before.
	unchecked := func(n uint32) string { return "_NC"[:n%2*3] }
	var name string
	switch {
	case typ-arm64MovwPrel < 7:
		name = fmt.Sprint("MOVW_PREL_G", (typ-arm64MovwPrel)/2, unchecked(typ-arm64MovwPrel))
	case typ-arm64MovwGOTOff < 7:
		name = fmt.Sprint("MOVW_GOTOFF_G", (typ-arm64MovwGOTOff)/2, unchecked(typ))
	case typ-arm64TLSLDAddLo < 12:
		name = "TLSLD_" + [...]string{"ADD_LO12_NC", "MOVW_G1", "MOVW_G0_NC", "LD_PREL19", "MOVW_DTPREL_G2",
			"MOVW_DTPREL_G1", "MOVW_DTPREL_G1_NC", "MOVW_DTPREL_G0", "MOVW_DTPREL_G0_NC",
			"ADD_DTPREL_HI12", "ADD_DTPREL_LO12", "ADD_DTPREL_LO12_NC"}[typ-arm64TLSLDAddLo]
	case typ-531 < 8:
		name = fmt.Sprint("TLSLD_LDST", 8<<((typ-531)/2), "_DTPREL_LO12", unchecked(typ-531))
	case typ-552 < 8:
		name = fmt.Sprint("TLSLE_LDST", 8<<((typ-552)/2), "_TPREL_LO12", unchecked(typ))
	default:
		name = map[uint32]string{arm64GOTRel64: "GOTREL64", arm64GOTRel32: "GOTREL32", arm64PLT32: "PLT32", arm64GOTPCRel32: "GOTPCREL32"}[typ]
	}
	if name == "" {
		return relocName(elf.R_AARCH64(typ), typ)
	}
	return "R_AARCH64_" + name
}

func arm64Relocs() []Reloc {
	page := func(of Operand) Reloc { return inField(of, Page, &adrpField).signed(33) }
	adr := func(of Operand) Reloc { return inField(of, Place, &adrField).signed(21) }
	literal := func(of Operand) Reloc { return inField(of, Place, &literalField).signed(21).aligned(4) }
	branch := func(b *Branch) Reloc { return Reloc{Of: Call, From: Place, Size: 4, Branch: b} }
	slot15 := func(from Origin) Reloc { return inField(GOTSlot, from, &low15Field).unsigned(15).aligned(8) }
	marker := Reloc{Of: DescMarker, Size: 4}

	t := make([]Reloc, elf.R_AARCH64_TLS_DTPREL64+1)
	t[elf.R_AARCH64_NONE] = nothing
	t[elf.R_AARCH64_NULL] = nothing
	t[elf.R_AARCH64_ABS64] = number(Symbol, Zero, 8)
	t[elf.R_AARCH64_ABS32] = number(Symbol, Zero, 4).eitherSign(32)
	t[elf.R_AARCH64_ABS16] = number(Symbol, Zero, 2).eitherSign(16)
	t[elf.R_AARCH64_PREL64] = number(Symbol, Place, 8)
	t[elf.R_AARCH64_PREL32] = number(Symbol, Place, 4).signed(32)
	t[elf.R_AARCH64_PREL16] = number(Symbol, Place, 2).signed(16)
	t[arm64PLT32] = number(Call, Place, 4).signed(32)

	for g := range uint(4) {
		t[uint(elf.R_AARCH64_MOVW_UABS_G0)+2*g] = movK(Symbol, Zero, g)
		t[arm64MovwPrel+2*g] = movNZ(Symbol, Place, g)
		t[arm64MovwGOTOff+2*g] = movNZ(GOTSlot, FromGOT, g)
	}
	for g := range uint(3) {
		t[uint(elf.R_AARCH64_MOVW_UABS_G0)+2*g] = movK(Symbol, Zero, g).unsigned(16 * (g + 1))
		t[uint(elf.R_AARCH64_MOVW_UABS_G0_NC)+2*g] = movK(Symbol, Zero, g)
		t[uint(elf.R_AARCH64_MOVW_SABS_G0)+g] = movNZ(Symbol, Zero, g)
		t[arm64MovwPrel+1+2*g] = movK(Symbol, Place, g)
		t[arm64MovwGOTOff+1+2*g] = movK(GOTSlot, FromGOT, g)
	}

	t[elf.R_AARCH64_LD_PREL_LO19] = literal(Symbol)
	t[elf.R_AARCH64_ADR_PREL_LO21] = adr(Symbol)
	t[elf.R_AARCH64_ADR_PREL_PG_HI21] = page(Symbol)
	t[elf.R_AARCH64_ADR_PREL_PG_HI21_NC] = inField(Symbol, Page, &adrpField)
	t[elf.R_AARCH64_ADD_ABS_LO12_NC] = low12(Symbol, 0)
	t[elf.R_AARCH64_LDST8_ABS_LO12_NC] = low12(Symbol, 0)
	t[elf.R_AARCH64_LDST16_ABS_LO12_NC] = low12(Symbol, 1)
	t[elf.R_AARCH64_LDST32_ABS_LO12_NC] = low12(Symbol, 2)
	t[elf.R_AARCH64_LDST64_ABS_LO12_NC] = low12(Symbol, 3)
	t[elf.R_AARCH64_LDST128_ABS_LO12_NC] = low12(Symbol, 4)

	t[elf.R_AARCH64_TSTBR14] = branch(&arm64TestBranch)
	t[elf.R_AARCH64_CONDBR19] = branch(&arm64ConditionalBranch)
	t[elf.R_AARCH64_JUMP26] = branch(&ARM64Jump)
	t[elf.R_AARCH64_CALL26] = branch(&ARM64Jump)

	t[arm64GOTRel64] = number(Symbol, FromGOT, 8)
	t[arm64GOTRel32] = number(Symbol, FromGOT, 4).signed(32)
	t[arm64GOTPCRel32] = number(GOTSlot, Place, 4).signed(32)
	t[elf.R_AARCH64_GOT_LD_PREL19] = literal(GOTSlot).rewrite(arm64WholeSlot)
	t[elf.R_AARCH64_LD64_GOTOFF_LO15] = slot15(FromGOT).rewrite(arm64WholeSlot)
	t[elf.R_AARCH64_LD64_GOTPAGE_LO15] = slot15(FromGOTPage).rewrite(arm64WholeSlot)
	t[elf.R_AARCH64_ADR_GOT_PAGE] = page(GOTSlot)
	t[elf.R_AARCH64_LD64_GOT_LO12_NC] = low12(GOTSlot, 3).rewrite(arm64WholeSlot)

	t[elf.R_AARCH64_TLSGD_ADR_PREL21] = adr(GDSlots)
	t[elf.R_AARCH64_TLSGD_ADR_PAGE21] = page(GDSlots).rewrite(arm64GeneralPage)
	t[elf.R_AARCH64_TLSGD_ADD_LO12_NC] = low12(GDSlots, 0).rewrite(arm64GeneralAdd)
	t[elf.R_AARCH64_TLSGD_MOVW_G1] = movNZ(GDSlots, FromGOT, 1)
	t[elf.R_AARCH64_TLSGD_MOVW_G0_NC] = movK(GDSlots, FromGOT, 0)
	t[elf.R_AARCH64_TLSLD_ADR_PREL21] = adr(LDSlots)
	t[elf.R_AARCH64_TLSLD_ADR_PAGE21] = page(LDSlots)
	t[arm64TLSLDAddLo] = low12(LDSlots, 0)
	t[arm64TLSLDMovwG1] = movNZ(LDSlots, FromGOT, 1)
	t[arm64TLSLDMovwG0] = movK(LDSlots, FromGOT, 0)
	t[arm64TLSLDLoad19] = literal(LDSlots)
	t[elf.R_AARCH64_TLS_DTPREL64] = number(DTPOffset, Zero, 8)
	arm64Offsets(DTPOffset, t[arm64MovwDTPRel:], t[elf.R_AARCH64_TLSLD_LDST128_DTPREL_LO12:])
	arm64Offsets(TPOffset, t[elf.R_AARCH64_TLSLE_MOVW_TPREL_G2:], t[elf.R_AARCH64_TLSLE_LDST128_TPREL_LO12:])

	t[elf.R_AARCH64_TLSIE_MOVW_GOTTPREL_G1] = movNZ(TPSlot, FromGOT, 1)
	t[elf.R_AARCH64_TLSIE_MOVW_GOTTPREL_G0_NC] = movK(TPSlot, FromGOT, 0)
	t[elf.R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21] = page(TPSlot).rewrite(arm64InitialPage)
	t[elf.R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC] = low12(TPSlot, 3).rewrite(arm64InitialLoad)
	t[elf.R_AARCH64_TLSIE_LD_GOTTPREL_PREL19] = literal(TPSlot).rewrite(arm64WholeSlot)

	t[elf.R_AARCH64_TLSDESC_ADR_PAGE21] = page(DescSlots).rewrite(arm64DescriptorPage)
	t[elf.R_AARCH64_TLSDESC_LD64_LO12_NC] = low12(DescSlots, 3).rewrite(arm64DescriptorLoad)
	t[elf.R_AARCH64_TLSDESC_ADD_LO12_NC] = low12(DescSlots, 0).rewrite(arm64DescriptorRest)
	t[elf.R_AARCH64_TLSDESC_LD_PREL19] = literal(DescSlots).rewrite(arm64TinyDescriptorLoad)
	t[elf.R_AARCH64_TLSDESC_ADR_PREL21] = adr(DescSlots).rewrite(arm64TinyDescriptorAddress)
	t[elf.R_AARCH64_TLSDESC_OFF_G1] = movNZ(DescSlots, FromGOT, 1).rewrite(arm64LargeDescriptorHigh)
	t[elf.R_AARCH64_TLSDESC_OFF_G0_NC] = movK(DescSlots, FromGOT, 0).rewrite(arm64LargeDescriptorLow)
	t[elf.R_AARCH64_TLSDESC_LDR] = marker.rewrite(arm64LargeDescriptorLoad)
	t[elf.R_AARCH64_TLSDESC_ADD] = marker.rewrite(arm64DescriptorRest)
	t[elf.R_AARCH64_TLSDESC_CALL] = marker.rewrite(arm64DescriptorRest)
	return t
}

// arm64Offsets fills in the types for a constant TLS offset, which come in the same order for DTPREL and TPREL.
// The two for 128-bit loads were numbered later.
func arm64Offsets(of Operand, run, wide []Reloc) {
	copy(run, []Reloc{
		movNZ(of, Zero, 2), movNZ(of, Zero, 1), movK(of, Zero, 1), movNZ(of, Zero, 0), movK(of, Zero, 0),
		inField(of, Zero, &high12Field).unsigned(24), low12(of, 0).unsigned(12), low12(of, 0),
	})
	for scale := range uint(4) {
		run[8+2*scale], run[9+2*scale] = low12(of, scale).unsigned(12), low12(of, scale)
	}
	wide[0], wide[1] = low12(of, 4).unsigned(12), low12(of, 4)
}

// arm64WholeSlot refuses an addend, which once meant a slot holding the sum, and which the ABI now forbids.
func arm64WholeSlot(s *Site, _ Goal) bool {
	if s.Addend != 0 {
		s.Fault = "a reference to a GOT slot cannot have an addend"
	}
	return s.Addend != 0
}

// low12 describes the offset in a page, held by an ADD, or by a load or store of 1<<scale bytes.
func low12(of Operand, scale uint) Reloc {
	r := inField(of, Zero, &low12Fields[scale]).aligned(1 << scale)
	r.LowBits = true
	return r
}

// movK describes the 16 bits of a value numbered group, with nothing done about its sign.
func movK(of Operand, from Origin, group uint) Reloc { return inField(of, from, &movFields[group]) }

// movNZ describes the highest 16 bits of a signed value, which makes the instruction MOVN or MOVZ.
func movNZ(of Operand, from Origin, group uint) Reloc {
	r := field(of, from, putMovNZ[group])
	if group == 3 {
		return r
	}
	return r.signed(16*group + 17)
}

// The fields of instructions.
var (
	high12Field  = Field{low: run{0xfff << 10, 10 - 12}}
	low15Field   = Field{low: run{0xfff << 10, 10 - 3}}
	literalField = Field{low: run{0x7ffff << 5, 5 - 2}}
	adrField     = Field{low: run{3 << 29, 29}, high: run{0x7ffff << 5, 5 - 2}}
	adrpField    = Field{low: run{3 << 29, 29 - 12}, high: run{0x7ffff << 5, 5 - 14}}
	jumpField    = Field{low: run{1<<26 - 1, -2}}
	testField    = Field{low: run{0x3fff << 5, 5 - 2}}

	low12Fields = [...]Field{ // by scale
		{low: run{0xfff << 10, 10}},
		{low: run{0x7ff << 10, 9}, zeros: 0x800 << 10},
		{low: run{0x3ff << 10, 8}, zeros: 0xc00 << 10},
		{low: run{0x1ff << 10, 7}, zeros: 0xe00 << 10},
		{low: run{0x0ff << 10, 6}, zeros: 0xf00 << 10},
	}
	movFields = [...]Field{ // by group
		{low: run{0xffff << 5, 5}}, {low: run{0xffff << 5, 5 - 16}}, {low: run{0xffff << 5, 5 - 32}}, {low: run{0xffff << 5, 5 - 48}},
	}
)

var putMovNZ = [...]func([]byte, uint64){
	func(b []byte, v uint64) { putSigned16(b, v, 0) },
	putSigned16High,
	func(b []byte, v uint64) { putSigned16(b, v, 32) },
	func(b []byte, v uint64) { putSigned16(b, v, 48) },
}

func putSigned16High(b []byte, v uint64) { putSigned16(b, v, 16) }

func putSigned16(b []byte, v uint64, shift uint) {
	const opcode, movn, movz, movk = 3 << 29, 0, 2 << 29, 3 << 29
	switch {
	case le.Uint32(b)&opcode == movk: // clang ends a sequence with the highest group, where the others are in place
	case int64(v) < 0:
		setBits(b, opcode, movn)
		v = ^v
	default:
		setBits(b, opcode, movz)
	}
	movFields[0].Put(b, v>>shift)
}

// arm64Address writes "adrp x16, target" for an instruction at place.
func arm64Address(b []byte, place, target uint64) {
	le.PutUint32(b, arm64ADRP|16)
	adrpField.Put(b, target&^0xfff-place&^0xfff)
}

// arm64PLT describes entries that leave the slot's address in x16, from which the loader tells which was called.
func arm64PLT(opts Options) PLT {
	// write fills b with a landing pad if one is needed, first, a jump through a slot, and no-ops.
	write := func(b []byte, addr, slot uint64, first []uint32, authenticate bool) {
		for i := 0; i < len(b); i += 4 {
			le.PutUint32(b[i:], arm64Nop)
		}
		n := 0
		if opts.Landing {
			words(b, arm64BTIc)
			n = 4
		}
		words(b[n:], first...)
		n += 4 * len(first)
		arm64Address(b[n:], addr+uint64(n), slot)
		words(b[n+4:], arm64Load|16<<5|17, arm64Add|16<<5|16)
		low12Fields[3].Put(b[n+4:], slot)
		low12Fields[0].Put(b[n+8:], slot)
		if authenticate {
			words(b[n+12:], 0xd503219f) // autia1716
			n += 4
		}
		words(b[n+12:], arm64BR|17<<5)
	}
	size := 16
	if opts.Landing || opts.PACPLT {
		size = 24
	}
	return PLT{
		HeaderSize: 32, EntrySize: size,
		HeaderMarks: arm64Code,
		EntryMark:   "$x",
		WriteHeader: func(b []byte, plt, gotPLT uint64) {
			write(b[:32], plt, gotPLT+16, []uint32{0xa9bf7bf0}, false) // stp x16, x30, [sp, #-16]!
		},
		WriteEntry: func(b []byte, e PLTEntry) uint64 {
			write(b[:size], e.Addr, e.Slot, nil, opts.PACPLT)
			return e.Table
		},
	}
}
