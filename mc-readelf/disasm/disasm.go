// Package disasm decodes the machine code of the four architectures into GNU's assembler syntax.
// golang.org/x/arch does most of it; Thumb, and some newer instructions that compilers emit everywhere, are here.
package disasm

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// Set is an instruction set.
type Set uint8

// The instruction sets. Data stands for the constants that ARM and AArch64 keep among instructions.
const (
	Data Set = iota
	X86_64
	I386
	A64
	A32
	T32
)

// Instruction is a decoded instruction.
type Instruction struct {
	Text      string
	Size      int
	Unit      int    // the size of the little-endian numbers that it consists of
	Target    uint64 // the address that it branches to or refers to
	HasTarget bool
}

// Decoder decodes instructions that follow one another.
type Decoder struct {
	Set Set

	it uint32 // Thumb's ITSTATE: the condition of the next instruction, and a mask for those after it
}

// Decode decodes the instruction at the start of code, which must not be empty.
// What cannot be decoded comes back as a directive that would assemble to the same bytes.
func (d *Decoder) Decode(code []byte, address uint64) Instruction {
	switch {
	case d.Set == X86_64:
		return decodeX86(code, address, 64)
	case d.Set == I386:
		return decodeX86(code, address, 32)
	case d.Set == T32 && len(code) >= 2:
		return d.decodeT32(code, address)
	case d.Set == A64 && len(code) >= 4:
		return decodeA64(code, address)
	case d.Set == A32 && len(code) >= 4:
		return decodeA32(code, address)
	case len(code) >= 4 && address%4 == 0:
		return directive(".word", binary.LittleEndian.Uint32(code), 4)
	case len(code) >= 2 && address%2 == 0:
		return directive(".short", uint32(binary.LittleEndian.Uint16(code)), 2)
	}
	return directive(".byte", uint32(code[0]), 1)
}

func directive(name string, value uint32, size int) Instruction {
	return Instruction{Text: fmt.Sprintf("%s 0x%0*x", name, 2*size, value), Size: size, Unit: size}
}

func hex(n uint64) string { return "0x" + strconv.FormatUint(n, 16) }

// branchTo makes an address the instruction's target, in place of a last operand such as ".+0x10".
func (in *Instruction) branchTo(target uint64) {
	in.Target, in.HasTarget = target, true
	in.Text = in.Text[:strings.LastIndexByte(in.Text, '.')] + hex(target)
}

// referTo notes an address that the operands do not show.
func (in *Instruction) referTo(target uint64, comment string) {
	in.Target, in.HasTarget = target, true
	in.Text += "  " + comment + " " + hex(target)
}
