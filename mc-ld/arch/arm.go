package arch

// 32-bit ARM, from Arm's AAELF32. Relocations are REL, so each field is read for its addend as well as written.
// A 32-bit Thumb instruction is two little-endian halves, the first of which is the low half of the word read here.

import (
	"debug/elf"
	"math/bits"
)

// Types that debug/elf knows by older names.
const (
	armLoadPC    = elf.R_ARM_PC13
	armThumbCall = elf.R_ARM_THM_PC22
	armTLSDesc   = elf.R_ARM_SWI24
	armBasePrel  = elf.R_ARM_GOTPC
	armGOTBrel   = elf.R_ARM_GOT32
)

func newARM() *Arch {
	a := &Arch{
		Base:          0x10000,
		MaxPageSize:   0x1000,
		Interpreter:   "/lib/ld-linux-armhf.so.3",
		Nop:           []byte{0}, // harmless in both states
		RelocName:     armRelocName,
		GOTBaseInPLT:  true,
		ThreadPointer: func(tls *elf.Prog64) uint64 { return blockAbove(tls, 8) },
		Interworks:    true,
	}
	d := &a.Dynamic
	d.Absolute, d.Relative, d.IRelative = uint32(elf.R_ARM_ABS32), uint32(elf.R_ARM_RELATIVE), uint32(elf.R_ARM_IRELATIVE)
	d.Copy, d.GlobDat, d.JumpSlot = uint32(elf.R_ARM_COPY), uint32(elf.R_ARM_GLOB_DAT), uint32(elf.R_ARM_JUMP_SLOT)
	d.DTPMod, d.DTPOff = uint32(elf.R_ARM_TLS_DTPMOD32), uint32(elf.R_ARM_TLS_DTPOFF32)
	d.TPOff, d.TLSDesc = uint32(elf.R_ARM_TLS_TPOFF32), uint32(armTLSDesc)
	return a
}

func armRelocName(typ uint32) string {
	renamed := map[elf.R_ARM]string{armLoadPC: "LDR_PC_G0", armThumbCall: "THM_CALL", armTLSDesc: "TLS_DESC",
		armBasePrel: "BASE_PREL", armGOTBrel: "GOT_BREL", elf.R_ARM_GOTOFF: "GOTOFF32"}
	if name, ok := renamed[elf.R_ARM(typ)]; ok {
		return "R_ARM_" + name
	}
	return relocName(elf.R_ARM(typ), typ)
}

func armRelocs(opts Options) []Reloc {
	word := func(of Operand, from Origin) Reloc { return number(of, from, 4) }
	movw := func(from Origin) Reloc { return field(Symbol, from, putMovW).reads(armMovAddend) }
	movt := func(from Origin) Reloc { return field(Symbol, from, putMovT).reads(armMovAddend).writes(putMovW) }
	thumbMovw := func(from Origin) Reloc { return field(Symbol, from, putThumbMovW).reads(thumbMovAddend) }
	thumbMovt := func(from Origin) Reloc {
		return field(Symbol, from, putThumbMovT).reads(thumbMovAddend).writes(putThumbMovW)
	}
	thumbByte := func(n uint) Reloc {
		return Reloc{Of: Symbol, Size: 2, Put: func(b []byte, v uint64) { b[0] = byte(v >> (8 * n)) },
			Addend: func(b []byte) int64 { return int64(b[0]) }, PutAddend: func(b []byte, v uint64) { b[0] = byte(v) }}
	}
	load12 := func(of Operand, from Origin) Reloc { return armLoad.group(0).of(of, from) }

	t := []Reloc{
		elf.R_ARM_NONE:          nothing,
		elf.R_ARM_V4BX:          nothing,
		elf.R_ARM_GNU_VTENTRY:   nothing,
		elf.R_ARM_GNU_VTINHERIT: nothing,

		elf.R_ARM_ABS32:    word(Symbol, Zero),
		elf.R_ARM_ABS16:    number(Symbol, Zero, 2).eitherSign(16),
		elf.R_ARM_ABS8:     number(Symbol, Zero, 1).eitherSign(8),
		elf.R_ARM_REL32:    word(Symbol, Place),
		elf.R_ARM_PREL31:   field(Call, Place, PutPrel31).reads(Prel31).signed(31),
		elf.R_ARM_TARGET1:  word(Symbol, Zero),
		elf.R_ARM_TARGET2:  word(GOTSlot, Place),
		elf.R_ARM_ABS12:    load12(Symbol, Zero),
		elf.R_ARM_GOTOFF:   word(Symbol, FromGOT),
		elf.R_ARM_GOTOFF12: load12(Symbol, FromGOT),
		armBasePrel:        word(GOTBase, Place),

		armGOTBrel:           word(GOTSlot, FromGOT),
		elf.R_ARM_GOT_ABS:    word(GOTSlot, Zero),
		elf.R_ARM_GOT_PREL:   word(GOTSlot, Place),
		elf.R_ARM_GOT_BREL12: load12(GOTSlot, FromGOT),

		elf.R_ARM_MOVW_ABS_NC:       movw(Zero),
		elf.R_ARM_MOVT_ABS:          movt(Zero),
		elf.R_ARM_MOVW_PREL_NC:      movw(Place),
		elf.R_ARM_MOVT_PREL:         movt(Place),
		elf.R_ARM_THM_MOVW_ABS_NC:   thumbMovw(Zero),
		elf.R_ARM_THM_MOVT_ABS:      thumbMovt(Zero),
		elf.R_ARM_THM_MOVW_PREL_NC:  thumbMovw(Place),
		elf.R_ARM_THM_MOVT_PREL:     thumbMovt(Place),
		elf.R_ARM_THM_ALU_ABS_G0_NC: thumbByte(0),
		elf.R_ARM_THM_ALU_ABS_G1_NC: thumbByte(1),
		elf.R_ARM_THM_ALU_ABS_G2_NC: thumbByte(2),
		elf.R_ARM_THM_ALU_ABS_G3:    thumbByte(3),

		elf.R_ARM_SBREL32:          word(Symbol, StaticBase),
		elf.R_ARM_MOVW_BREL_NC:     movw(StaticBase),
		elf.R_ARM_MOVW_BREL:        movw(StaticBase).unsigned(16),
		elf.R_ARM_MOVT_BREL:        movt(StaticBase),
		elf.R_ARM_THM_MOVW_BREL_NC: thumbMovw(StaticBase),
		elf.R_ARM_THM_MOVW_BREL:    thumbMovw(StaticBase).unsigned(16),
		elf.R_ARM_THM_MOVT_BREL:    thumbMovt(StaticBase),

		elf.R_ARM_THM_PC8:           {Of: Symbol, From: AlignedPlace, Size: 2, Max: 1020, Align: 3, Put: putThumbPC8, Addend: thumbPC8Addend},
		elf.R_ARM_THM_PC12:          {Of: Symbol, From: AlignedPlace, Size: 4, Min: -4095, Max: 4095, Put: putThumbPC12, Addend: thumbPC12Addend},
		elf.R_ARM_THM_ALU_PREL_11_0: {Of: Symbol, From: AlignedPlace, Size: 4, Min: -4095, Max: 4095, Put: putThumbADR, Addend: thumbADRAddend},

		elf.R_ARM_ALU_PC_G0_NC: armALU(0, false),
		elf.R_ARM_ALU_PC_G0:    armALU(0, true),
		elf.R_ARM_ALU_PC_G1_NC: armALU(1, false),
		elf.R_ARM_ALU_PC_G1:    armALU(1, true),
		elf.R_ARM_ALU_PC_G2:    armALU(2, true),
		armLoadPC:              armLoad.group(0),
		elf.R_ARM_LDR_PC_G1:    armLoad.group(1),
		elf.R_ARM_LDR_PC_G2:    armLoad.group(2),
		elf.R_ARM_LDRS_PC_G0:   armLoadHalf.group(0),
		elf.R_ARM_LDRS_PC_G1:   armLoadHalf.group(1),
		elf.R_ARM_LDRS_PC_G2:   armLoadHalf.group(2),
		elf.R_ARM_LDC_PC_G0:    armLoadFloat.group(0),
		elf.R_ARM_LDC_PC_G1:    armLoadFloat.group(1),
		elf.R_ARM_LDC_PC_G2:    armLoadFloat.group(2),

		// The ABI lets only descriptors be rewritten.
		elf.R_ARM_TLS_GD32:     word(GDSlots, Place),
		elf.R_ARM_TLS_LDM32:    word(LDSlots, Place),
		elf.R_ARM_TLS_LDO32:    word(DTPOffset, Zero),
		elf.R_ARM_TLS_DTPOFF32: word(DTPOffset, Zero),
		elf.R_ARM_TLS_LDO12:    load12(DTPOffset, Zero),
		elf.R_ARM_TLS_IE32:     word(TPSlot, Place),
		elf.R_ARM_TLS_IE12GP:   load12(TPSlot, FromGOT),
		elf.R_ARM_TLS_LE32:     word(TPOffset, Zero),
		elf.R_ARM_TLS_LE12:     load12(TPOffset, Zero),
		elf.R_ARM_TLS_GOTDESC:  word(DescSlots, Place).rewrite(armDescriptor),
	}
	opts.Core.addBranches(t)
	if opts.Target1Rel {
		t[elf.R_ARM_TARGET1] = t[elf.R_ARM_REL32]
	}
	switch opts.Target2 {
	case "rel":
		t[elf.R_ARM_TARGET2] = t[elf.R_ARM_REL32]
	case "abs":
		t[elf.R_ARM_TARGET2] = t[elf.R_ARM_ABS32]
	}
	return t
}

// Prel31 reads the 31-bit offset that unwind tables use.
func Prel31(b []byte) int64 { return signExtend(le.Uint32(b), 31) }

// PutPrel31 stores one, leaving the top bit alone.
func PutPrel31(b []byte, v uint64) { setBits(b, 1<<31-1, uint32(v)) }

func putMovW(b []byte, v uint64) { setBits(b, 0xf0fff, uint32(v)&0xf000<<4|uint32(v)&0xfff) }
func putMovT(b []byte, v uint64) { putMovW(b, v>>16) }

func armMovAddend(b []byte) int64 {
	w := le.Uint32(b)
	return signExtend(w>>4&0xf000|w&0xfff, 16)
}

// putThumb12 stores the 12 bits that Thumb scatters as i:imm3:imm8.
func putThumb12(b []byte, v uint32) { setBits(b, 0x70ff0400, v&0x800>>1|v&0x700<<20|v&0xff<<16) }

func thumb12(b []byte) uint32 {
	w := le.Uint32(b)
	return w&0x400<<1 | w>>20&0x700 | w>>16&0xff
}

func putThumbMovW(b []byte, v uint64) {
	putThumb12(b, uint32(v))
	setBits(b, 0xf, uint32(v>>12))
}

func putThumbMovT(b []byte, v uint64) { putThumbMovW(b, v>>16) }
func thumbMovAddend(b []byte) int64   { return signExtend(uint32(b[0])<<12|thumb12(b), 16) }

func putThumbPC8(b []byte, v uint64) { b[0] = byte(v >> 2) }

// thumbPC8Addend reads an unsigned field whose largest value stands for -4, the usual addend.
func thumbPC8Addend(b []byte) int64 { return (int64(b[0])<<2+4)&0x3ff - 4 }

// magnitude splits a value for an instruction that either adds or subtracts. It returns the bits that say which.
func magnitude(v uint64, add, subtract uint32) (size, direction uint32) {
	if int32(v) < 0 {
		return -uint32(v), subtract
	}
	return uint32(v), add
}

func withSign(size uint32, adds bool) int64 {
	if adds {
		return int64(size)
	}
	return -int64(size)
}

func putThumbPC12(b []byte, v uint64) {
	size, up := magnitude(v, 0x80, 0)
	setBits(b, 0xfff<<16|0x80, size<<16|up)
}

func thumbPC12Addend(b []byte) int64 { return withSign(le.Uint32(b)>>16&0xfff, b[0]&0x80 != 0) }

func putThumbADR(b []byte, v uint64) {
	size, opcode := magnitude(v, 0, 0xa0)
	putThumb12(b, size)
	setBits(b, 0xf0, opcode)
}

func thumbADRAddend(b []byte) int64 { return withSign(thumb12(b), b[0]&0xf0 == 0) }

// An ARM constant is 8 bits at an even position, so a longer offset is spread over a group of instructions:
//
//	add r0, pc, #G0; add r0, r0, #G1; ldr r0, [r0, #rest]
//
// residue returns what is left of a size after n of them have each taken the highest bits,
// and the position of the 8 bits that the next would take.
func residue(size uint32, n int) (rest uint32, shift int) {
	for ; ; n-- {
		shift = max(24-bits.LeadingZeros32(size)&^1, 0)
		if n == 0 {
			return size, shift
		}
		size &^= 0xff << shift
	}
}

// armALU describes the ADD or SUB that is number n of a group. The last of a group must leave nothing over.
func armALU(n int, last bool) Reloc {
	const add, sub = 1 << 23, 1 << 22
	r := field(Symbol, Place, func(b []byte, v uint64) {
		size, opcode := magnitude(v, add, sub)
		rest, shift := residue(size, n)
		setBits(b, add|sub|0xfff, opcode|uint32(32-shift)&30<<7|rest>>shift)
	})
	r.Addend = func(b []byte) int64 {
		return withSign(bits.RotateLeft32(uint32(b[0]), -2*int(b[1]&15)), le.Uint32(b)&sub == 0)
	}
	if last {
		r.Fits = func(v int64) bool {
			size, _ := magnitude(uint64(v), 0, 0)
			rest, _ := residue(size, n+1)
			return rest == 0
		}
	}
	return r
}

// armOffset describes the offset of a kind of load, which ends a group.
type armOffset struct {
	values, mask uint32 // the bits that an offset may have, and those of the instruction that hold them
	encode       func(offset uint32) uint32
	decode       func(instruction uint32) uint32
}

var (
	armLoad      = armOffset{0xfff, 0xfff, func(v uint32) uint32 { return v }, func(w uint32) uint32 { return w }}
	armLoadHalf  = armOffset{0xff, 0xf0f, func(v uint32) uint32 { return v&0xf0<<4 | v&15 }, func(w uint32) uint32 { return w>>4 | w&15 }}
	armLoadFloat = armOffset{0x3fc, 0xff, func(v uint32) uint32 { return v >> 2 }, func(w uint32) uint32 { return w << 2 }}
)

// group describes a load that follows n additions.
func (o *armOffset) group(n int) Reloc {
	const up = 1 << 23
	r := field(Symbol, Place, func(b []byte, v uint64) {
		size, direction := magnitude(v, up, 0)
		rest, _ := residue(size, n)
		setBits(b, up|o.mask, direction|o.encode(rest))
	})
	r.Addend = func(b []byte) int64 { return withSign(o.decode(le.Uint32(b)&o.mask), le.Uint32(b)&up != 0) }
	r.Fits = func(v int64) bool {
		size, _ := magnitude(uint64(v), 0, 0)
		rest, _ := residue(size, n)
		return rest&^o.values == 0
	}
	return r
}

// A descriptor is reached through a word that is counted from the call:
//
//	      ldr r0, 2f
//	1:    bl  v(tlscall)                 goes to code that the linker supplies
//	      ...
//	2:    .word v(tlsdesc) + (. - 1b)    plus 1 if the call is in Thumb state
//
// For initial exec the word leads to a GOT slot and the call becomes a load. For local exec the word is the answer.

var (
	armDescriptorWord = Reloc{Of: DescSlots, From: Place, Size: 4}
	armSlotWord       = Reloc{Of: TPSlot, From: Place, Size: 4}
	armOffsetWord     = Reloc{Of: TPOffset, Size: 4}
)

func armDescriptor(s *Site, goal Goal) bool {
	thumb := s.Addend & 1
	switch goal {
	case LocalExec:
		s.Addend = 0
		return s.become(&armOffsetWord, 0)
	case InitialExec:
		s.Addend -= 8 - 3*thumb // from the program counter
		return s.become(&armSlotWord, 0)
	}
	s.Addend -= 4 + 2*thumb // from the return address
	return s.become(&armDescriptorWord, 0)
}

func armDescriptorCall(s *Site, goal Goal) bool {
	if goal == InitialExec {
		return s.replace(0xe79f0000, &nothing) // ldr r0, [pc, r0]
	}
	return goal == LocalExec && s.replace(armNop, &nothing)
}

func thumbDescriptorCall(s *Site, goal Goal) bool {
	if goal == InitialExec {
		return s.replace(0x6800<<16|0x4478, &nothing) // add r0, pc; ldr r0, [r0]
	}
	return goal == LocalExec && s.replace(thumbNop<<16|thumbNop, &nothing)
}

// An entry leaves its slot's address in ip. The header saves lr, and points it at the last reserved word.
var armPLT = PLT{
	HeaderSize: 20, EntrySize: 16,
	HeaderMarks: []Mark{{0, "$a"}, {16, "$d"}},
	EntryMark:   "$a",
	WriteHeader: func(b []byte, plt, gotPLT uint64) {
		words(b,
			0xe52de004, // push {lr}
			0xe59fe004, // ldr lr, [pc, #4]
			0xe08fe00e, // add lr, pc, lr
			0xe5bef008, // ldr pc, [lr, #8]!
			uint32(gotPLT-plt-16))
	},
	WriteEntry: func(b []byte, e PLTEntry) uint64 {
		offset := uint32(e.Slot - e.Addr - 8)
		words(b,
			0xe28fc200|offset>>28,      // add ip, pc, #0xN0000000
			0xe28cc600|offset>>20&0xff, // add ip, ip, #0xNN00000
			0xe28cca00|offset>>12&0xff, // add ip, ip, #0xNN000
			0xe5bcf000|offset&0xfff)    // ldr pc, [ip, #0xNNN]!
		return e.Table
	},
}

// thumbPLT is the same for a core with no ARM state.
var thumbPLT = PLT{
	HeaderSize: 16, EntrySize: 16,
	HeaderMarks: []Mark{{0, "$t"}, {12, "$d"}},
	EntryMark:   "$t",
	Thumb:       true,
	WriteHeader: func(b []byte, plt, gotPLT uint64) {
		halves(b,
			0xb500,         // push {lr}
			0xf8df, 0xe008, // ldr.w lr, [pc, #8]
			0x44fe,         // add lr, pc
			0xf85e, 0xff08) // ldr.w pc, [lr, #8]!
		words(b[12:], uint32(gotPLT-plt-10))
	},
	WriteEntry: func(b []byte, e PLTEntry) uint64 {
		thumbLoadIP(b, e.Slot-e.Addr&^1-12)
		halves(b[8:], thumbAddPC, 0xf8dc, 0xf000, thumbNop) // ldr.w pc, [ip]
		return e.Table | 1
	},
}
