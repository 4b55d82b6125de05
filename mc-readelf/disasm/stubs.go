package disasm

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
)

// Stubs yields the address of each entry in a procedure linkage table, and that of the slot it jumps through.
// Linkers differ in the sizes and order of entries, so it looks for the instructions that load the slot.
// got is the address that position-independent i386 code keeps in %ebx.
func Stubs(set Set, code []byte, address, got uint64) iter.Seq2[uint64, uint64] {
	return func(yield func(start, slot uint64) bool) {
		step := 4
		if set == X86_64 || set == I386 {
			step = 8
		}
		for at := 0; at+8 <= len(code); at += step {
			start := address + uint64(at)
			var slot uint64
			switch set {
			case A64:
				slot = a64Slot(code[at:], start)
				if at >= 4 && binary.LittleEndian.Uint32(code[at-4:]) == 0xd503245f { // bti c
					start -= 4
				}
			case A32:
				slot = a32Slot(code[at:], start)
			default:
				slot = x86Slot(set, code[at:], start, got)
			}
			if slot != 0 && !yield(start, slot) {
				return
			}
		}
	}
}

func x86Slot(set Set, code []byte, address, got uint64) uint64 {
	rest := code
	for _, prefix := range []string{"\xf3\x0f\x1e\xfa", "\xf3\x0f\x1e\xfb", "\xf2"} { // endbr64, endbr32, bnd
		rest = bytes.TrimPrefix(rest, []byte(prefix))
	}
	if len(rest) < 6 || rest[0] != 0xff {
		return 0
	}
	offset := uint64(int32(binary.LittleEndian.Uint32(rest[2:])))
	switch {
	case rest[1] == 0x25 && set == X86_64: // jmp *offset(%rip)
		return address + uint64(len(code)-len(rest)+6) + offset
	case rest[1] == 0x25: // jmp *offset
		return uint64(uint32(offset))
	case rest[1] == 0xa3: // jmp *offset(%ebx)
		return got + offset
	}
	return 0
}

// a64Slot reads "adrp x16, page; ldr x17, [x16, #offset]".
func a64Slot(code []byte, address uint64) uint64 {
	adrp, ldr := binary.LittleEndian.Uint32(code), binary.LittleEndian.Uint32(code[4:])
	if adrp&0x9f00001f != 0x90000010 || ldr&0xffc003ff != 0xf9400211 {
		return 0
	}
	pages := int32(adrp>>5<<13|adrp>>29&3<<11) >> 11
	return address&^0xfff + uint64(pages)<<12 + uint64(ldr>>10&0xfff)*8
}

// a32Slot reads "add ip, pc, #a", up to two of "add ip, ip, #b", and "ldr pc, [ip, #c]!".
func a32Slot(code []byte, address uint64) uint64 {
	slot, add := uint32(address)+8, uint32(0xe28fc000)
	for at := 0; at+4 <= min(len(code), 16); at, add = at+4, 0xe28cc000 {
		switch word := binary.LittleEndian.Uint32(code[at:]); {
		case word&0xfffff000 == add:
			slot += bits.RotateLeft32(word&0xff, -2*int(word>>8&15))
		case word&0xfffff000 == 0xe5bcf000 && at > 0:
			return uint64(slot + word&0xfff)
		default:
			return 0
		}
	}
	return 0
}
