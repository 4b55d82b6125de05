package x86

// An instruction is: prefixes, on x86-64 a REX byte with the fourth bit of each register number, the opcode, a ModRM
// byte that names a register and a register or memory, for some addresses a SIB byte, a displacement, and a number.
// See the Intel manual, volume 2, chapter 2.

import (
	"debug/elf"
	"encoding/binary"

	"mc/mc-as/mach"
)

// encoder writes instructions for one of the two targets.
type encoder struct {
	*mach.Emitter
	*machine
}

const noReg mach.Reg = -1

// operand is what the ModRM byte names besides its register: the register base, or memory.
type operand struct {
	inMemory    bool
	scale       uint8
	base, index mach.Reg // on x86-64, memory with no base is relative to the next instruction
	disp        int32
	reloc       uint32 // of the displacement, or 0
	symbol      int32
}

func direct(r mach.Reg) operand { return operand{base: r, index: noReg} }

func at(base mach.Reg, disp int64) operand {
	return operand{inMemory: true, base: base, index: noReg, disp: int32(disp)}
}

func (o operand) plus(index mach.Reg) operand {
	o.index = index
	return o
}

func (o operand) uses(r mach.Reg) bool { return o.base == r || o.index == r }

func (o operand) is(r mach.Reg) bool { return !o.inMemory && o.base == r }

func (e encoder) inFrame(place mach.Place) operand {
	if e.Frame.Dynamic && place.Kind != mach.AtCallArgs {
		return at(bp, e.Frame.Offset(place)-e.Frame.Size+2*e.word)
	}
	return at(sp, e.Frame.Offset(place))
}

// home returns a register or spill slot.
func (e encoder) home(r mach.Reg) operand {
	if r.IsSpill() {
		return e.inFrame(mach.SpillPlace(r))
	}
	return direct(r)
}

func regOf(o mach.Operand) mach.Reg {
	if o.Mode == 0 {
		return noReg
	}
	return o.Reg
}

// rm returns an instruction's register or memory operand.
func (e encoder) rm(in *mach.Inst) operand {
	if in.Place.Kind == mach.NoPlace {
		return e.home(in.Ops[mach.B].Reg)
	}
	o := at(regOf(in.Ops[mach.B]), int64(in.Place.Disp))
	if in.Place.InFrame() {
		o = e.inFrame(in.Place)
	} else if in.Place.Kind == mach.AtSymbol {
		o.reloc, o.symbol = e.pick(elf.R_X86_64_PC32, elf.R_386_GOTOFF), in.Place.ID
	}
	o.index, o.scale = regOf(in.Ops[mach.Index]), in.Scale
	return o
}

func isByte(n int64) bool { return n == int64(int8(n)) }

// highBit returns the bit of a register's number that goes in the REX byte.
func highBit(r mach.Reg) byte { return byte(max(r, 0) >> 3 & 1) }

// put writes an instruction that takes no number. reg is ignored if the opcode has a digit.
func (e encoder) put(op opcode, size int64, reg mach.Reg, rm operand) { e.putImm(op, size, reg, rm, 0) }

// putImm writes an instruction, with the number if it takes one.
func (e encoder) putImm(op opcode, size int64, reg mach.Reg, rm operand, imm int64) {
	text, last, immSize := e.Text, byte(op), 0
	if op&hasDigit != 0 {
		reg = mach.Reg(op >> digitShift & 7)
	}
	switch {
	case op&imm8 != 0:
		immSize = 1
	case op&immShort != 0 && size > 1 && isByte(imm):
		last, immSize = last+2, 1
	case op&imm32 != 0:
		immSize = int(min(size, 4))
	}
	rex := highBit(reg)<<2 | highBit(rm.index)<<1 | highBit(rm.base)
	switch size {
	case 1:
		last &^= 1
		if op&hasDigit == 0 && reg >= sp {
			rex |= 0x40 // without it, these numbers mean ah to bh
		}
	case 2:
		text = append(text, 0x66)
	case 8:
		rex |= 8
	}
	if (size == 1 || op&fromByte != 0) && !rm.inMemory && rm.base >= sp {
		rex |= 0x40
	}
	if prefix := op >> prefixShift & 3; prefix != 0 {
		text = append(text, [...]byte{0, 0x66, 0xf3, 0xf2}[prefix])
	}
	if rex != 0 {
		text = append(text, 0x40|rex)
	}
	if op&escape != 0 {
		text = append(text, 0x0f)
	}
	if middle := byte(reg&7) << 3; rm.inMemory {
		e.Text = append(text, last)
		e.memory(middle, &rm, immSize)
	} else {
		e.Text = append(text, last, 0xc0|middle|byte(rm.base&7))
	}
	if immSize > 0 {
		e.Text = binary.LittleEndian.AppendUint32(e.Text, uint32(imm))[:len(e.Text)+immSize]
	}
}

// memory writes the ModRM byte and the rest of an address, which the given number of bytes will follow.
func (e encoder) memory(middle byte, rm *operand, following int) {
	if rm.base == noReg {
		e.Bytes(middle | 5)
		e.field(rm.reloc, rm.symbol, int64(rm.disp)-4-int64(following))
		return
	}
	base, mod := byte(rm.base&7), byte(0x80)
	if rm.reloc == 0 && rm.disp == 0 && base != byte(bp) {
		mod = 0
	} else if rm.reloc == 0 && isByte(int64(rm.disp)) {
		mod = 0x40
	}
	switch {
	case rm.index != noReg:
		e.Bytes(mod|middle|4, rm.scale<<6|byte(rm.index&7)<<3|base)
	case base == byte(sp):
		e.Bytes(mod|middle|4, 0x24)
	default:
		e.Bytes(mod | middle | base)
	}
	switch {
	case rm.reloc != 0:
		e.field(rm.reloc, rm.symbol, int64(rm.disp))
	case mod == 0x40:
		e.Bytes(byte(rm.disp))
	case mod == 0x80:
		e.Word(uint32(rm.disp))
	}
}

// field writes four bytes for the linker to fill.
func (e encoder) field(reloc uint32, symbol int32, addend int64) {
	e.Reloc(reloc, symbol, addend)
	e.Word(0)
}

// short writes an instruction that has its register in its one opcode byte.
func (e encoder) short(op byte, rex byte, r mach.Reg) {
	if rex |= highBit(r); rex != 0 {
		e.Bytes(0x40 | rex)
	}
	e.Bytes(op | byte(r&7))
}

func (m *machine) PutJump(text []byte, code uint32, size int, distance int64) []byte {
	switch near := size <= 2 && isByte(distance-2); {
	case near && code == mach.Always:
		return append(text, 0xeb, byte(distance-2))
	case near:
		return append(text, 0x70|byte(code), byte(distance-2))
	case code == mach.Always:
		return binary.LittleEndian.AppendUint32(append(text, 0xe9), uint32(distance-5))
	}
	return binary.LittleEndian.AppendUint32(append(text, 0x0f, 0x80|byte(code)), uint32(distance-6))
}

// nops holds one instruction of each length that does nothing.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
	"\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

func (m *machine) PadLoop(text []byte, offset int) []byte {
	if gap := -offset & 15; gap < len(nops) {
		return append(text, nops[gap]...)
	}
	return text
}
