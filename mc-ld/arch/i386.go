package arch

// i386, from the System V psABI for Intel386. The processor cannot address data relative to the code, so
// position-independent code keeps the address of the GOT in a register, which must be %ebx for a call through the PLT.

import (
	"debug/elf"
)

func newI386() *Arch {
	a := &Arch{
		Base:           0x8048000,
		MaxPageSize:    0x1000,
		Interpreter:    "/lib/ld-linux.so.2",
		Nop:            []byte{x86Nop},
		SeparateCode:   true,
		Relocs:         i386Relocs(),
		RelocName:      func(typ uint32) string { return relocName(elf.R_386(typ), typ) },
		DescAddendWord: 1,
		GOTBaseInPLT:   true,
		ThreadPointer:  blockBelow,
	}
	d := &a.Dynamic
	d.Absolute, d.Relative, d.IRelative = uint32(elf.R_386_32), uint32(elf.R_386_RELATIVE), uint32(elf.R_386_IRELATIVE)
	d.Copy, d.GlobDat, d.JumpSlot = uint32(elf.R_386_COPY), uint32(elf.R_386_GLOB_DAT), uint32(elf.R_386_JMP_SLOT)
	d.DTPMod, d.DTPOff = uint32(elf.R_386_TLS_DTPMOD32), uint32(elf.R_386_TLS_DTPOFF32)
	d.TPOff, d.TLSDesc = uint32(elf.R_386_TLS_TPOFF), uint32(elf.R_386_TLS_DESC)
	d.Distance = uint32(elf.R_386_PC32)
	return a
}

func i386Relocs() []Reloc {
	return []Reloc{
		elf.R_386_NONE:   nothing,
		elf.R_386_32:     number(Symbol, Zero, 4),
		elf.R_386_16:     number(Symbol, Zero, 2).eitherSign(16),
		elf.R_386_8:      number(Symbol, Zero, 1).eitherSign(8),
		elf.R_386_PC32:   number(Symbol, Place, 4),
		elf.R_386_PC16:   number(Symbol, Place, 2).signed(17), // 16-bit code wraps around its segment
		elf.R_386_PC8:    number(Symbol, Place, 1).signed(8),
		elf.R_386_SIZE32: number(SymbolSize, Zero, 4),
		elf.R_386_PLT32:  number(Call, Place, 4),

		elf.R_386_GOTOFF: number(Symbol, FromGOT, 4),
		elf.R_386_GOTPC:  number(GOTBase, Place, 4),
		elf.R_386_GOT32:  number(GOTSlot, FromGOT, 4).rewrite(i386GOTWithoutBase),
		elf.R_386_GOT32X: number(GOTSlot, FromGOT, 4).rewrite(i386SkipGOT),

		elf.R_386_TLS_GD:        number(GDSlots, FromGOT, 4).rewrite(i386GeneralDynamic),
		elf.R_386_TLS_LDM:       number(LDSlots, FromGOT, 4).rewrite(i386LocalDynamic),
		elf.R_386_TLS_LDO_32:    number(DTPOffset, Zero, 4),
		elf.R_386_TLS_DTPOFF32:  number(DTPOffset, Zero, 4),
		elf.R_386_TLS_IE:        number(TPSlot, Zero, 4).rewrite(i386InitialExec),
		elf.R_386_TLS_GOTIE:     number(TPSlot, FromGOT, 4).rewrite(i386InitialExecPIC),
		elf.R_386_TLS_LE:        number(TPOffset, Zero, 4),
		elf.R_386_TLS_LE_32:     {Of: TPOffset, Size: 4, Negate: true},
		elf.R_386_TLS_GOTDESC:   number(DescSlots, FromGOT, 4).rewrite(i386Descriptor),
		elf.R_386_TLS_DESC_CALL: Reloc{Of: DescMarker}.rewrite(x86DescriptorCall),
	}
}

// What rewritten code needs.
var (
	i386Absolute       = Reloc{Type: uint32(elf.R_386_32), Of: Symbol, Size: 4}
	i386Relative       = Reloc{Type: uint32(elf.R_386_PC32), Of: Symbol, From: Place, Size: 4}
	i386FromGOT        = Reloc{Type: uint32(elf.R_386_GOTOFF), Of: Symbol, From: FromGOT, Size: 4}
	i386AbsoluteSlot   = Reloc{Of: GOTSlot, Size: 4}
	i386RelativeSlot   = Reloc{Of: GOTSlot, From: Place, Size: 4}
	i386RelativeTPSlot = Reloc{Of: TPSlot, From: Place, Size: 4}
	i386TPOffset       = Reloc{Of: TPOffset, Size: 4}
	i386BlockOffset    = Reloc{Of: BlockOffset, Size: 4}
	i386TPSlot         = Reloc{Of: TPSlot, From: FromGOT, Size: 4}
)

// isBased reports whether a ModRM byte means disp32(%reg), with the displacement next.
func isBased(modRM byte) bool { return modRM&0xc0 == 0x80 && modRM&7 != 4 }

// i386GOTWithoutBase gives "op x@GOT" the slot's address, where "op x@GOT(%reg)" takes its offset.
//
// Go keeps no register for the GOT. It stacks this relocation on R_386_GOTPC, and their sum leads from the code to the slot.
func i386GOTWithoutBase(s *Site, _ Goal) bool {
	if s.Stacked {
		return s.become(&i386RelativeSlot, 0)
	}
	c := s.code(-2, 2)
	if c == nil || !isBareDisplacement(c[1]) {
		return false
	}
	_, _, readsSlot := x86ImmediateForm(c[0], c[1])
	return (readsSlot || c[0] == x86Indirect) && s.become(&i386AbsoluteSlot, 0)
}

// i386SkipGOT turns a load, call or jump through the GOT into one that names the symbol.
func i386SkipGOT(s *Site, goal Goal) bool {
	c := s.code(-2, 2)
	if goal == AsIs || s.Addend != 0 || s.Stacked || c == nil || !isBased(c[1]) && !isBareDisplacement(c[1]) {
		return i386GOTWithoutBase(s, goal)
	}
	op, modRM := c[0], c[1]
	switch {
	case op == x86Indirect && modRM&0x38 == 0x10:
		s.patch(-2, x86AddressSize, x86Call)
		s.Addend = -4
		return s.become(&i386Relative, 0)
	case op == x86Indirect && modRM&0x38 == 0x20:
		s.patch(-2, x86Jump, 0, 0, 0, 0, x86Nop)
		s.Addend = -4
		return s.become(&i386Relative, -1)
	case goal == DirectFixed && i386UseImmediate(s, &i386Absolute):
		return true
	case op == x86Load && isBased(modRM):
		s.patch(-2, x86Lea)
		return s.become(&i386FromGOT, 0)
	}
	return i386GOTWithoutBase(s, goal)
}

// i386UseImmediate turns "op slot, %reg" into "op $value, %reg".
func i386UseImmediate(s *Site, value *Reloc) bool {
	c := s.code(-2, 2)
	op, modRM, ok := x86ImmediateForm(c[0], c[1])
	if !ok {
		return false
	}
	s.patch(-2, op, modRM)
	return s.become(value, 0)
}

func i386InitialExec(s *Site, goal Goal) bool {
	if goal != LocalExec {
		return false
	}
	if s.has(-1, "\xa1") { // the short form of mov slot, %eax
		s.patch(-1, 0xb8)
		return s.become(&i386TPOffset, 0)
	}
	c := s.code(-2, 2)
	return c != nil && isBareDisplacement(c[1]) && i386UseImmediate(s, &i386TPOffset)
}

func i386InitialExecPIC(s *Site, goal Goal) bool {
	c := s.code(-2, 2)
	if goal == LocalExec && c != nil && isBased(c[1]) && i386UseImmediate(s, &i386TPOffset) {
		s.Addend = 0 // it was for finding the slot
		return true
	}
	return s.Stacked && s.become(&i386RelativeTPSlot, 0)
}

// i386GetAddr matches "lea x@tlsgd(%base), %eax; call ___tls_get_addr". It returns where the pair starts, its size,
// which is 11 or 12, or 0 if it is something else, and the register that holds the GOT's address.
func i386GetAddr(s *Site) (start, size int, base byte) {
	var end int
	switch call := s.code(4, 6); {
	case s.has(4, "\xe8") && s.nextAt(5) && s.code(5, 4) != nil:
		end = 9
	case call != nil && s.nextAt(6) && (call[0] == x86Indirect && call[1]&0x38 == 0x10 || s.has(4, "\x67\xe8")):
		end = 10
	default:
		return 0, 0, 0
	}
	if c := s.code(-3, 3); c != nil && c[0] == x86Lea && c[1] == 0x04 && isBareDisplacement(c[2]) && end == 9 {
		return -3, 12, c[2] >> 3 & 7 // the longer encoding, x@tlsgd(,%base,1)
	}
	c := s.code(-2, 2)
	if c == nil || c[0] != x86Lea || !isBased(c[1]) || c[1]&0x38 != 0 {
		return 0, 0, 0
	}
	return -2, end + 2, c[1] & 7
}

// i386AddToThreadPointer replaces the pair with "mov %gs:0, %eax; add $offset, %eax".
func i386AddToThreadPointer(s *Site, start, size int, offset *Reloc) bool {
	s.patch(start, 0x65, 0xa1, 0, 0, 0, 0, 0x05)
	if size == 12 {
		s.patch(start+6, 0x81, 0xc0)
	}
	s.TookNext = true
	return s.become(offset, start+size-4)
}

func i386GeneralDynamic(s *Site, goal Goal) bool {
	start, size, base := i386GetAddr(s)
	switch {
	case goal == LocalExec && size != 0:
		return i386AddToThreadPointer(s, start, size, &i386TPOffset)
	case goal == InitialExec && (size == 12 || size == 11 && s.has(9, "\x90")):
		s.patch(start, 0x65, 0xa1, 0, 0, 0, 0, x86Add, 0x80|base) // mov %gs:0, %eax; add x@gotntpoff(%base), %eax
		s.TookNext = true
		return s.become(&i386TPSlot, start+8)
	}
	return false
}

func i386LocalDynamic(s *Site, goal Goal) bool {
	start, size, _ := i386GetAddr(s)
	if goal != LocalExec || size == 0 {
		return false
	}
	s.Addend = 0
	return i386AddToThreadPointer(s, start, size, &i386BlockOffset)
}

// i386Descriptor rewrites "lea x@tlsdesc(%base), %reg" to load what the descriptor's function would return.
func i386Descriptor(s *Site, goal Goal) bool {
	c := s.code(-2, 2)
	switch {
	case goal == AsIs:
		return false
	case c == nil || c[0] != x86Lea || !isBased(c[1]):
		return s.fail("lea x@tlsdesc(%reg), %reg")
	case goal == InitialExec:
		s.patch(-2, x86Load)
		return s.become(&i386TPSlot, 0)
	}
	s.patch(-1, c[1]&0x38|0x05) // lea x@ntpoff, %reg
	return s.become(&i386TPOffset, 0)
}

func i386PLT(opts Options) PLT {
	const endbr32 = "\xf3\x0f\x1e\xfb"
	// through writes an instruction whose operand is a word of the GOT.
	through := func(b []byte, operation byte, word, got uint64) {
		b[0], b[1] = x86Indirect, operation|0x05
		if opts.PIC {
			b[1], word = operation|0x83, word-got // from %ebx
		}
		le.PutUint32(b[2:], uint32(word))
	}
	const push, jump = 0x30, 0x20
	plt := x86PLT(opts, endbr32, func(b []byte, _ uint64, e *PLTEntry) (argument int) {
		through(b, jump, e.Slot, e.GOTBase)
		return e.RelocOffset
	})
	plt.WriteHeader = func(b []byte, _, gotPLT uint64) {
		through(b, push, gotPLT+4, gotPLT)
		through(b[6:], jump, gotPLT+8, gotPLT)
		copy(b[12:], x86Nop4)
	}
	plt.NeedsGOTBase = opts.PIC
	return plt
}
