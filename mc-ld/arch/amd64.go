package arch

// x86-64, from the System V psABI for AMD64: chapters 4.4 (relocations), 5.2 (the PLT) and appendix B (rewrites).

import (
	"debug/elf"
	"math"
)

// APX puts longer prefixes before an instruction, and has a relocation for each length. debug/elf lacks them.
const (
	amd64Code4GOTPCRELX = iota + 43
	amd64Code4GOTTPOFF
	amd64Code4TLSDESC
	amd64Code5GOTPCRELX
	amd64Code5GOTTPOFF
	amd64Code5TLSDESC
	amd64Code6GOTPCRELX
	amd64Code6GOTTPOFF
	amd64Code6TLSDESC
)

func newAMD64() *Arch {
	a := &Arch{
		Is64:          true,
		Rela:          true,
		Base:          0x400000,
		MaxPageSize:   0x1000,
		Interpreter:   "/lib64/ld-linux-x86-64.so.2",
		Nop:           []byte{x86Nop},
		SeparateCode:  true,
		Relocs:        amd64Relocs(),
		RelocName:     amd64RelocName,
		GOTBaseInPLT:  true,
		ThreadPointer: blockBelow,
	}
	d := &a.Dynamic
	d.Absolute, d.Relative, d.IRelative = uint32(elf.R_X86_64_64), uint32(elf.R_X86_64_RELATIVE), uint32(elf.R_X86_64_IRELATIVE)
	d.Copy, d.GlobDat, d.JumpSlot = uint32(elf.R_X86_64_COPY), uint32(elf.R_X86_64_GLOB_DAT), uint32(elf.R_X86_64_JMP_SLOT)
	d.DTPMod, d.DTPOff = uint32(elf.R_X86_64_DTPMOD64), uint32(elf.R_X86_64_DTPOFF64)
	d.TPOff, d.TLSDesc = uint32(elf.R_X86_64_TPOFF64), uint32(elf.R_X86_64_TLSDESC)
	return a
}

func amd64RelocName(typ uint32) string {
	if n := typ - amd64Code4GOTPCRELX; n < 9 {
		return "R_X86_64_CODE_" + "456"[n/3:n/3+1] + [...]string{"_GOTPCRELX", "_GOTTPOFF", "_GOTPC32_TLSDESC"}[n%3]
	}
	return relocName(elf.R_X86_64(typ), typ)
}

func amd64Relocs() []Reloc {
	rip := func(of Operand) Reloc { return number(of, Place, 4).signed(32) }
	return []Reloc{
		elf.R_X86_64_NONE:   nothing,
		elf.R_X86_64_64:     number(Symbol, Zero, 8),
		elf.R_X86_64_32:     number(Symbol, Zero, 4).unsigned(32),
		elf.R_X86_64_32S:    number(Symbol, Zero, 4).signed(32),
		elf.R_X86_64_16:     number(Symbol, Zero, 2).eitherSign(16),
		elf.R_X86_64_8:      number(Symbol, Zero, 1).eitherSign(8),
		elf.R_X86_64_PC64:   number(Symbol, Place, 8),
		elf.R_X86_64_PC32:   rip(Symbol),
		elf.R_X86_64_PC16:   number(Symbol, Place, 2).signed(17), // 16-bit code wraps around its segment
		elf.R_X86_64_PC8:    number(Symbol, Place, 1).signed(8),
		elf.R_X86_64_SIZE32: number(SymbolSize, Zero, 4).unsigned(32),
		elf.R_X86_64_SIZE64: number(SymbolSize, Zero, 8),

		elf.R_X86_64_PLT32:     rip(Call),
		elf.R_X86_64_PLTOFF64:  number(Call, FromGOT, 8),
		elf.R_X86_64_PC32_BND:  rip(Symbol),
		elf.R_X86_64_PLT32_BND: rip(Call),

		elf.R_X86_64_GOTOFF64:      number(Symbol, FromGOT, 8),
		elf.R_X86_64_GOTPC32:       rip(GOTBase),
		elf.R_X86_64_GOTPC64:       number(GOTBase, Place, 8),
		elf.R_X86_64_GOT32:         number(GOTSlot, FromGOT, 4).signed(32),
		elf.R_X86_64_GOT64:         number(GOTSlot, FromGOT, 8),
		elf.R_X86_64_GOTPLT64:      number(GOTSlot, FromGOT, 8),
		elf.R_X86_64_GOTPCREL:      rip(GOTSlot),
		elf.R_X86_64_GOTPCREL64:    number(GOTSlot, Place, 8),
		elf.R_X86_64_GOTPCRELX:     rip(GOTSlot).rewrite(amd64SkipGOT),
		elf.R_X86_64_REX_GOTPCRELX: rip(GOTSlot).rewrite(amd64SkipGOTRex),
		amd64Code4GOTPCRELX:        rip(GOTSlot).rewrite(amd64SkipGOTRex2),
		amd64Code5GOTPCRELX:        rip(GOTSlot),
		amd64Code6GOTPCRELX:        rip(GOTSlot),

		elf.R_X86_64_TLSGD:           rip(GDSlots).rewrite(amd64GeneralDynamic),
		elf.R_X86_64_TLSLD:           rip(LDSlots).rewrite(amd64LocalDynamic),
		elf.R_X86_64_DTPOFF32:        number(DTPOffset, Zero, 4).signed(32),
		elf.R_X86_64_DTPOFF64:        number(DTPOffset, Zero, 8),
		elf.R_X86_64_GOTTPOFF:        rip(TPSlot).rewrite(amd64InitialExec),
		amd64Code4GOTTPOFF:           rip(TPSlot),
		amd64Code5GOTTPOFF:           rip(TPSlot),
		amd64Code6GOTTPOFF:           rip(TPSlot),
		elf.R_X86_64_TPOFF32:         number(TPOffset, Zero, 4).signed(32),
		elf.R_X86_64_TPOFF64:         number(TPOffset, Zero, 8),
		elf.R_X86_64_GOTPC32_TLSDESC: rip(DescSlots).rewrite(amd64Descriptor),
		amd64Code4TLSDESC:            rip(DescSlots).rewrite(amd64DescriptorRex2),
		elf.R_X86_64_TLSDESC_CALL:    Reloc{Of: DescMarker}.rewrite(x86DescriptorCall),
	}
}

// What rewritten code needs.
var (
	amd64Relative    = Reloc{Type: uint32(elf.R_X86_64_PC32), Of: Symbol, From: Place, Size: 4, Min: math.MinInt32, Max: math.MaxInt32}
	amd64TPOffset    = Reloc{Of: TPOffset, Size: 4, Min: math.MinInt32, Max: math.MaxInt32}
	amd64BlockOffset = Reloc{Of: BlockOffset, Size: 4, Min: math.MinInt32, Max: math.MaxInt32}
	amd64TPSlot      = Reloc{Of: TPSlot, From: Place, Size: 4, Min: math.MinInt32, Max: math.MaxInt32}
)

// ripBias is the addend of a field that ends its instruction: %rip is 4 bytes past the place.
const ripBias = -4

// amd64SkipGOT turns a load, call or jump through the GOT into one that names the symbol.
func amd64SkipGOT(s *Site, goal Goal) bool {
	// Any other addend reads part of the slot, or beside it.
	if goal == AsIs || s.Addend != ripBias || s.Offset < 2 {
		return false
	}
	switch op, modRM := s.In[s.Offset-2], s.In[s.Offset-1]; {
	case op == x86Load && isBareDisplacement(modRM):
		s.patch(-2, x86Lea)
	case op == x86Indirect && modRM == 0x15:
		s.patch(-2, x86AddressSize, x86Call)
	case op == x86Indirect && modRM == 0x25:
		s.patch(-2, x86Jump, 0, 0, 0, 0, x86Nop)
		return s.become(&amd64Relative, -1)
	default:
		return false
	}
	return s.become(&amd64Relative, 0)
}

// amd64SkipGOTRex does the same after a REX prefix. Arithmetic on a slot is left alone: it could only use the address
// as a 32-bit constant, which it may turn out not to be.
func amd64SkipGOTRex(s *Site, goal Goal) bool { return s.has(-2, "\x8b") && amd64SkipGOT(s, goal) }

func amd64SkipGOTRex2(s *Site, goal Goal) bool {
	c := s.code(-4, 4)
	return c != nil && isRex2(c) && amd64SkipGOTRex(s, goal)
}

// isRex2 reports whether code starts with APX's two-byte prefix, selecting the ordinary opcodes.
func isRex2(code []byte) bool { return code[0] == 0xd5 && code[1]&0x80 == 0 }

// amd64InitialExec turns "op x@gottpoff(%rip), %reg" into "op $x@tpoff, %reg".
func amd64InitialExec(s *Site, goal Goal) bool {
	c := s.code(-3, 3)
	if goal != LocalExec || c == nil || c[0]&0xf8 != 0x48 || !isBareDisplacement(c[2]) {
		return false
	}
	op, modRM, ok := x86ImmediateForm(c[1], c[2])
	if !ok {
		return false
	}
	s.patch(-3, 0x48|c[0]>>2&1, op, modRM) // the register's high bit moves with it, from REX.R to REX.B
	s.Addend -= ripBias
	return s.become(&amd64TPOffset, 0)
}

// amd64LargeCall reports whether the place is followed by the large code model's call of __tls_get_addr:
//
//	lea x@tlsgd(%rip), %rdi; movabs $__tls_get_addr@pltoff, %rax; add %reg, %rax; call *%rax
func amd64LargeCall(s *Site) bool {
	add := s.code(14, 3)
	return s.has(-3, "\x48\x8d\x3d") && s.has(4, "\x48\xb8") && s.nextAt(6) && s.has(17, "\xff\xd0") &&
		add[0]&^4 == 0x48 && add[1] == 0x01 && add[2]&0xc7 == 0xc0
}

// amd64GeneralDynamic rewrites "lea x@tlsgd(%rip), %rdi; call __tls_get_addr", which prefixes pad to 16 bytes.
func amd64GeneralDynamic(s *Site, goal Goal) bool {
	if goal == AsIs {
		return false
	}
	var start int
	switch {
	case s.has(-4, "\x66\x48\x8d\x3d") && s.nextAt(8) && s.code(8, 4) != nil &&
		(s.has(4, "\x66\x66\x48\xe8") || s.has(4, "\x66\x48\xff\x15") || s.has(4, "\x66\x48\x67\xe8")):
		start = -4
	case amd64LargeCall(s):
		start = -3
		s.patch(13, 0x66, 0x0f, 0x1f, 0x44, 0, 0) // nop
	default:
		return false
	}
	s.TookNext = true
	s.patch(start, 0x64, 0x48, x86Load, 0x04, 0x25, 0, 0, 0, 0) // mov %fs:0, %rax
	if goal == InitialExec {
		s.patch(start+9, 0x48, x86Add, 0x05) // add x@gottpoff(%rip), %rax
		return s.become(&amd64TPSlot, start+12)
	}
	s.patch(start+9, 0x48, x86Lea, 0x80) // lea x@tpoff(%rax), %rax
	s.Addend -= ripBias
	return s.become(&amd64TPOffset, start+12)
}

// amd64LocalDynamic rewrites "lea x@tlsld(%rip), %rdi; call __tls_get_addr".
func amd64LocalDynamic(s *Site, goal Goal) bool {
	if goal != LocalExec || !s.has(-3, "\x48\x8d\x3d") {
		return false
	}
	switch {
	case s.has(4, "\xe8") && s.nextAt(5) && s.code(5, 4) != nil:
	case (s.has(4, "\xff\x15") || s.has(4, "\x67\xe8")) && s.nextAt(6) && s.code(6, 4) != nil:
		s.patch(9, x86Nop)
	case amd64LargeCall(s):
		s.patch(9, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0) // nop
	default:
		return false
	}
	s.patch(-3,
		0x31, 0xc0, // xor %eax, %eax
		0x64, 0x48, x86Load, 0x00, // mov %fs:(%rax), %rax
		0x48, 0x05) // add $block, %rax
	s.TookNext, s.Addend = true, 0
	return s.become(&amd64BlockOffset, 5)
}

// amd64Descriptor rewrites "lea x@tlsdesc(%rip), %reg" to load what the descriptor's function would return.
func amd64Descriptor(s *Site, goal Goal) bool {
	if goal == AsIs {
		return false
	}
	c := s.code(-3, 3)
	if c == nil || c[0]&^4 != 0x48 {
		return s.fail(amd64DescriptorLea)
	}
	return amd64LoadOffset(s, goal, 0x48|c[0]>>2&1)
}

func amd64DescriptorRex2(s *Site, goal Goal) bool {
	if goal == AsIs {
		return false
	}
	c := s.code(-4, 4)
	if c == nil || !isRex2(c) {
		return s.fail(amd64DescriptorLea)
	}
	return amd64LoadOffset(s, goal, c[1]&0x08|c[1]&0x44>>2)
}

const amd64DescriptorLea = "lea x@tlsdesc(%rip), %reg"

// amd64LoadOffset finishes a descriptor's rewrite. The prefix is the one to use if the register moves to the r/m field.
func amd64LoadOffset(s *Site, goal Goal, prefix byte) bool {
	c := s.code(-2, 2)
	if c[0] != x86Lea || !isBareDisplacement(c[1]) {
		return s.fail(amd64DescriptorLea)
	}
	if goal == InitialExec {
		s.patch(-2, x86Load)
		return s.become(&amd64TPSlot, 0)
	}
	op, modRM, _ := x86ImmediateForm(x86Load, c[1])
	s.patch(-3, prefix, op, modRM)
	s.Addend -= ripBias
	return s.become(&amd64TPOffset, 0)
}

func amd64PLT(opts Options) PLT {
	const endbr64 = "\xf3\x0f\x1e\xfa"
	// through writes an instruction whose operand is a word at target.
	through := func(b []byte, modRM byte, place, target uint64) {
		b[0], b[1] = x86Indirect, modRM
		le.PutUint32(b[2:], uint32(target-place-6))
	}
	const push, jump = 0x35, 0x25
	plt := x86PLT(opts, endbr64, func(b []byte, place uint64, e *PLTEntry) (argument int) {
		through(b, jump, place, e.Slot)
		return e.Index
	})
	plt.WriteHeader = func(b []byte, plt, gotPLT uint64) {
		through(b, push, plt, gotPLT+8)
		through(b[6:], jump, plt+6, gotPLT+16)
		copy(b[12:], x86Nop4)
	}
	return plt
}
