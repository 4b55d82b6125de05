package arch

import "debug/elf"

// Core says what an ARM core lacks, and so what the linker may not write. The zero value is ARMv7-A or later.
type Core struct {
	NoARM   bool // M profile: there is only Thumb state
	NoBLX   bool // ARMv4T
	NoMovW  bool // before ARMv6T2, and ARMv6-M
	ShortBL bool // before ARMv6T2: a Thumb call reaches 4 MiB, not 16
}

// Instructions that every core has.
const (
	armNop     = 0xe1a00000 // mov r0, r0
	armAddPC   = 0xe08cc00f // add ip, ip, pc
	armBX      = 0xe12fff1c // bx ip
	thumbNop   = 0x46c0     // mov r8, r8
	thumbAddPC = 0x44fc     // add ip, pc
	thumbBX    = 0x4760     // bx ip
)

func (c Core) addBranches(t []Reloc) {
	reloc := func(b Branch, addend func([]byte) int64) Reloc {
		return Reloc{Of: Call, From: Place, Size: uint8(len(b.nop)), Addend: addend, Branch: &b,
			PutAddend: func(code []byte, addend uint64) { b.put(code, addend, b.exchanges(code)) }}
	}
	blx := !c.NoBLX && !c.NoARM

	// Old objects use one type for calls and jumps, so the instruction is asked which it is.
	arm := Branch{Extensible: true, Bits: 26, bias: 8, nop: "\x00\x00\xa0\xe1", put: putARMBranch, call: isARMCall, blx: blx}
	for _, typ := range []elf.R_ARM{elf.R_ARM_CALL, elf.R_ARM_JUMP24, elf.R_ARM_PC24, elf.R_ARM_PLT32} {
		t[typ] = reloc(arm, armBranchAddend)
	}
	arm.Via = &armDescriptorThunk
	t[elf.R_ARM_TLS_CALL] = reloc(arm, armBranchAddend).of(DescMarker, Place).rewrite(armDescriptorCall)

	// One instruction replaces one, since the branch may be the last of an IT block.
	const wideNop = "\xaf\xf3\x00\x80"
	jump := Branch{Thumb: true, Extensible: true, Bits: 25, bias: 4, nop: wideNop, put: putThumbJump}
	t[elf.R_ARM_THM_JUMP24] = reloc(jump, thumbBranchAddend)

	call := jump
	call.put, call.call, call.blx = putThumbCall, isThumbCall, blx
	if c.NoMovW {
		call.nop = "\xc0\x46\xc0\x46"
	}
	if c.ShortBL {
		call.Bits = 23
	}
	t[armThumbCall] = reloc(call, thumbBranchAddend)
	call.Via = &thumbDescriptorThunk
	t[elf.R_ARM_THM_TLS_CALL] = reloc(call, thumbBranchAddend).of(DescMarker, Place).rewrite(thumbDescriptorCall)

	jump.Bits, jump.put = 21, putThumbConditional
	t[elf.R_ARM_THM_JUMP19] = reloc(jump, thumbConditionalAddend)

	for typ, width := range map[elf.R_ARM]uint{elf.R_ARM_THM_JUMP11: 11, elf.R_ARM_THM_JUMP8: 8} {
		mask := uint16(1)<<width - 1
		short := Branch{Thumb: true, Bits: uint8(width + 1), bias: 4, nop: "\xc0\x46",
			put: func(b []byte, offset uint64, _ bool) { le.PutUint16(b, le.Uint16(b)&^mask|uint16(offset>>1)&mask) }}
		t[typ] = reloc(short, func(b []byte) int64 { return signExtend(uint32(le.Uint16(b))<<1, width+1) })
	}
}

func isARMCall(b []byte) (isCall, exchanges bool) {
	exchanges = b[3]&0xfe == 0xfa
	return exchanges || b[3] == 0xeb, exchanges // a conditional BL has no BLX form
}

func armBranchAddend(b []byte) int64 {
	offset := signExtend(le.Uint32(b)<<2, 26)
	if b[3] == 0xfb {
		offset += 2
	}
	return offset
}

func putARMBranch(b []byte, offset uint64, exchange bool) {
	if exchange {
		b[3] = 0xfa | byte(offset>>1&1)
	} else if isCall, _ := isARMCall(b); isCall {
		b[3] = 0xeb
	}
	setBits(b, 1<<24-1, uint32(offset>>2))
}

const thumbStays = 0x10 // in the last byte: BL, not BLX

func isThumbCall(b []byte) (isCall, exchanges bool) { return true, b[3]&thumbStays == 0 }

// The offset is S:I1:I2:imm10:imm11:0. The instruction holds J1 and J2, each 1 if its I equals S,
// so that the pairs of older cores, which have two ones there, keep their meaning.
func thumbBranchAddend(b []byte) int64 {
	w := le.Uint32(b)
	s := w >> 10 & 1
	i1, i2 := ^(w>>29^s)&1, ^(w>>27^s)&1
	return signExtend(s<<24|i1<<23|i2<<22|w&0x3ff<<12|w>>16&0x7ff<<1, 25)
}

func putThumbJump(b []byte, offset uint64, _ bool) {
	v := uint32(offset)
	s := v >> 24 & 1
	j1, j2 := ^(v>>23^s)&1, ^(v>>22^s)&1
	setBits(b, 0x2fff07ff, j1<<29|j2<<27|v>>1&0x7ff<<16|s<<10|v>>12&0x3ff)
}

func putThumbCall(b []byte, offset uint64, exchange bool) {
	putThumbJump(b, offset, exchange)
	b[3] |= thumbStays
	if exchange {
		b[3] &^= thumbStays
	}
}

// A conditional jump's offset is S:J2:J1:imm6:imm11:0.
func thumbConditionalAddend(b []byte) int64 {
	w := le.Uint32(b)
	return signExtend(w>>10&1<<20|w>>27&1<<19|w>>29&1<<18|w&0x3f<<12|w>>16&0x7ff<<1, 21)
}

func putThumbConditional(b []byte, offset uint64, _ bool) {
	v := uint32(offset)
	setBits(b, 0x2fff043f, v>>18&1<<29|v>>19&1<<27|v>>1&0x7ff<<16|v>>20&1<<10|v>>12&0x3f)
}

func (c Core) thunk(r Route) *Thunk {
	var absolute, relative *Thunk
	switch {
	case !c.NoMovW && r.Thumb:
		absolute, relative = &thumbMovThunk, &thumbMovThunkPIC
	case !c.NoMovW:
		absolute, relative = &armMovThunk, &armMovThunkPIC
	case !r.Thumb:
		absolute, relative = &armWordThunk, &armWordThunkPIC
	case !c.NoARM:
		absolute, relative = &thumbViaARMThunk, &thumbViaARMThunkPIC
	case r.PureCode:
		absolute, relative = &thumbPureThunk, &thumbPureThunkPIC
	default:
		absolute, relative = &thumbStackThunk, &thumbStackThunkPIC
	}
	if r.Relative {
		return relative
	}
	return absolute
}

func armLoadIP(b []byte, value uint64) {
	words(b, 0xe300c000, 0xe340c000) // movw ip; movt ip
	putMovW(b, value)
	putMovT(b[4:], value)
}

func thumbLoadIP(b []byte, value uint64) {
	halves(b, 0xf240, 0x0c00, 0xf2c0, 0x0c00) // movw ip; movt ip
	putThumbMovW(b, value)
	putThumbMovT(b[4:], value)
}

// thumbBuildR0 writes the seven instructions that put a value in r0 on a core with neither MOVW nor readable code.
func thumbBuildR0(b []byte, value uint64) {
	const movs, adds, shift = 0x2000, 0x3000, 0x0200 // the last is lsls r0, r0, #8
	part := func(n int) uint16 { return uint16(value >> (8 * n) & 0xff) }
	halves(b, movs|part(3), shift, adds|part(2), shift, adds|part(1), shift, adds|part(0))
}

func writeARMWordThunk(b []byte, _, to uint64) {
	words(b, 0xe59fc000, armBX, uint32(to)) // ldr ip, [pc]
}

func writeARMWordThunkPIC(b []byte, addr, to uint64) {
	words(b, 0xe59fc004, armAddPC, armBX, uint32(to-addr-12)) // ldr ip, [pc, #4]
}

var (
	armCode   = []Mark{{0, "$a"}}
	thumbCode = []Mark{{0, "$t"}}
)

const thumbToARM = thumbNop<<16 | 0x4778 // bx pc

var (
	// Cores with MOVW and MOVT.
	armMovThunk = Thunk{Size: 12, Name: "from_arm", Marks: armCode, Write: func(b []byte, _, to uint64) {
		armLoadIP(b, to)
		words(b[8:], armBX)
	}}
	armMovThunkPIC = Thunk{Size: 16, Name: "from_arm", Marks: armCode, Write: func(b []byte, addr, to uint64) {
		armLoadIP(b, to-addr-16)
		words(b[8:], armAddPC, armBX)
	}}
	thumbMovThunk = Thunk{Size: 12, Name: "from_thumb", Thumb: true, Marks: thumbCode, Write: func(b []byte, _, to uint64) {
		thumbLoadIP(b, to)
		halves(b[8:], thumbBX, thumbNop)
	}}
	thumbMovThunkPIC = Thunk{Size: 12, Name: "from_thumb", Thumb: true, Marks: thumbCode, Write: func(b []byte, addr, to uint64) {
		thumbLoadIP(b, to-addr-12)
		halves(b[8:], thumbAddPC, thumbBX)
	}}

	// Older cores with an ARM state. Their Thumb cannot load ip, so it changes state first.
	armWordThunk     = Thunk{Size: 12, Name: "from_arm", Marks: []Mark{{0, "$a"}, {8, "$d"}}, Write: writeARMWordThunk}
	armWordThunkPIC  = Thunk{Size: 16, Name: "from_arm", Marks: []Mark{{0, "$a"}, {12, "$d"}}, Write: writeARMWordThunkPIC}
	thumbViaARMThunk = Thunk{Size: 16, Name: "from_thumb", Thumb: true, Marks: []Mark{{0, "$t"}, {4, "$a"}, {12, "$d"}},
		Write: func(b []byte, addr, to uint64) {
			words(b, thumbToARM)
			writeARMWordThunk(b[4:], addr+4, to)
		}}
	thumbViaARMThunkPIC = Thunk{Size: 20, Name: "from_thumb", Thumb: true, Marks: []Mark{{0, "$t"}, {4, "$a"}, {16, "$d"}},
		Write: func(b []byte, addr, to uint64) {
			words(b, thumbToARM)
			writeARMWordThunkPIC(b[4:], addr+4, to)
		}}

	// ARMv6-M, such as the Cortex-M0, must borrow a low register. The ABI grants it two words of stack.
	thumbStackThunk = Thunk{Size: 12, Name: "from_thumb", Thumb: true, Marks: []Mark{{0, "$t"}, {8, "$d"}},
		Write: func(b []byte, _, to uint64) {
			halves(b, 0xb403, 0x4801, 0x9001, 0xbd01) // push {r0, r1}; ldr r0, [pc, #4]; str r0, [sp, #4]; pop {r0, pc}
			words(b[8:], uint32(to))
		}}
	thumbStackThunkPIC = Thunk{Size: 16, Name: "from_thumb", Thumb: true, Marks: []Mark{{0, "$t"}, {12, "$d"}},
		Write: func(b []byte, addr, to uint64) {
			halves(b, 0xb401, 0x4802, 0x4684, 0xbc01, thumbAddPC, thumbBX) // push {r0}; ldr r0, [pc, #8]; mov ip, r0; pop {r0}
			words(b[12:], uint32(to-addr-12))
		}}
	thumbPureThunk = Thunk{Size: 20, Name: "from_thumb", Thumb: true, Marks: thumbCode, Write: func(b []byte, _, to uint64) {
		halves(b, 0xb403) // push {r0, r1}
		thumbBuildR0(b[2:], to)
		halves(b[16:], 0x9001, 0xbd01) // str r0, [sp, #4]; pop {r0, pc}
	}}
	thumbPureThunkPIC = Thunk{Size: 24, Name: "from_thumb", Thumb: true, Marks: thumbCode, Write: func(b []byte, addr, to uint64) {
		halves(b, 0xb401) // push {r0}
		thumbBuildR0(b[2:], to-addr-24)
		halves(b[16:], 0x4684, 0xbc01, thumbAddPC, thumbBX) // mov ip, r0; pop {r0}
	}}

	// A TLS call finds its descriptor at r0 past the return address, and goes on to the descriptor's function.
	armDescriptorThunk = Thunk{Size: 12, Name: "tls_call", Marks: armCode, Write: func(b []byte, _, _ uint64) {
		words(b, 0xe08e0000, 0xe5901004, 0xe12fff11) // add r0, lr, r0; ldr r1, [r0, #4]; bx r1
	}}
	thumbDescriptorThunk = Thunk{Size: 8, Name: "tls_call", Thumb: true, Marks: thumbCode, Write: func(b []byte, _, _ uint64) {
		halves(b, 0x4470, 0x6841, 0x4708, thumbNop) // add r0, lr; ldr r1, [r0, #4]; bx r1
	}}
)
