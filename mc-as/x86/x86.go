// Package x86 selects and encodes instructions for x86-64 and for i386 with SSE2.
//
// The two differ little. i386 has half the registers, only four of them with a low byte, and no addresses relative
// to the instruction pointer: its position-independent code keeps the address of the global offset table in a register.
package x86

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"mc/mc-as/isa"
	"mc/mc-as/mach"
	"mc/mc-as/opt"
	"mc/mc-as/ssa"
)

// The integer registers, under their 16-bit names.
const (
	ax mach.Reg = iota
	cx
	dx
	bx
	sp
	bp
	si
	di
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15
	xmm0 = mach.Float0
)

// machine is one of the two targets.
type machine struct {
	regs mach.Registers
	word int64 // the size of a register
}

// The last vector register is the scratch of both banks, so that every integer register can be allocated.
var (
	amd64 = machine{word: 8, regs: mach.Registers{
		Order:        [2][]mach.Reg{{ax, dx, si, di, cx, r8, r9, r10, r11, bx, bp, r14, r15, r13, r12}, mach.Run(xmm0, xmm0+14)},
		CalleeSaved:  mach.SetOf(bx, bp, r12, r13, r14, r15),
		FramePointer: bp, Scratch: [2]mach.Reg{xmm0 + 15, xmm0 + 15},
	}}
	i386 = machine{word: 4, regs: mach.Registers{
		Order:        [2][]mach.Reg{{ax, dx, cx, bx, si, di, bp}, mach.Run(xmm0, xmm0+6)},
		CalleeSaved:  mach.SetOf(bx, bp, si, di),
		FramePointer: bp, Scratch: [2]mach.Reg{xmm0 + 7, xmm0 + 7},
	}}
)

// AMD64 is x86-64.
var AMD64 = isa.Set{
	Target: &amd64, Machine: opt.Machine{Divide: true, Remainder: true}, FuncAlign: 16, InstAlign: 1, Fill: 0xcc,
	Abs32: uint32(elf.R_X86_64_32), Abs64: uint32(elf.R_X86_64_64), Rel32: uint32(elf.R_X86_64_PC32),
	RawReloc: rawReloc64, Disassemble: amd64.disassemble,
	Entry: []mach.CFIAt{{Kind: mach.CFAIs, Reg: 7, Value: 8}, {Kind: mach.SavedAt, Reg: 16, Value: 8}}, ReturnColumn: 16,
}

// I386 is i386.
var I386 = isa.Set{
	Target: &i386, Machine: opt.Machine{Divide: true, Remainder: true}, FuncAlign: 16, InstAlign: 1, Fill: 0xcc,
	Abs32: uint32(elf.R_386_32), Rel32: uint32(elf.R_386_PC32),
	RawReloc: rawReloc32, PutAddend: putAddend, Disassemble: i386.disassemble,
	Entry: []mach.CFIAt{{Kind: mach.CFAIs, Reg: 4, Value: 4}, {Kind: mach.SavedAt, Reg: 8, Value: 4}}, ReturnColumn: 8,
}

func (m *machine) is64() bool { return m.word == 8 }

// pick returns the relocation that suits the target.
func (m *machine) pick(wide elf.R_X86_64, narrow elf.R_386) uint32 {
	if m.is64() {
		return uint32(wide)
	}
	return uint32(narrow)
}

func (m *machine) Registers() *mach.Registers { return &m.regs }

// ClearsUpperHalf holds for whatever an instruction of ours computes, since writing 32 bits clears the rest.
func (m *machine) ClearsUpperHalf(op ssa.Op) bool {
	return op >= ssa.Add && op <= ssa.Load && op != ssa.Truncate
}

// CalleeReg sends i386's calls of other modules through the offset table, since its PLT would want a fixed register.
func (m *machine) CalleeReg(callee *ssa.Inst, _ *ssa.Site) (mach.Reg, bool) {
	if m.is64() {
		return r11, callee.Op != ssa.Symbol
	}
	return ax, callee.Op != ssa.Symbol || ssa.Access(callee.Aux) != ssa.Direct
}

// dwarf returns an integer register's number in call frame information.
func (m *machine) dwarf(r mach.Reg) uint8 {
	if m.is64() && r < r8 {
		return [...]uint8{0, 2, 1, 3, 7, 6, 4, 5}[r]
	}
	return uint8(r)
}

func (m *machine) disassemble(code []byte, address uint64) (string, int) {
	in, err := x86asm.Decode(code, int(8*m.word))
	if err != nil || in.Op == 0 {
		return "", 0
	}
	return x86asm.GNUSyntax(in, address, nil), in.Len
}

func rawReloc64(name string, _ int64, size int) (uint32, bool, error) {
	kind, known := isa.RelocNamed(name, elf.R_X86_64_REX_GOTPCRELX+1)
	return kind, elf.R_X86_64(kind) == elf.R_X86_64_PLT32, checkRaw(name, known, size)
}

func rawReloc32(name string, _ int64, size int) (uint32, bool, error) {
	kind, known := isa.RelocNamed(name, elf.R_386_GOT32X+1)
	return kind, elf.R_386(kind) == elf.R_386_PLT32 || elf.R_386(kind) == elf.R_386_PC32, checkRaw(name, known, size)
}

func checkRaw(name string, known bool, size int) error {
	if !known {
		return fmt.Errorf("the target has no relocation %s", name)
	}
	if want := fieldSize(name); size != want {
		return fmt.Errorf("%s fills %d bytes, not %d", name, want, size)
	}
	return nil
}

// fieldSize returns how many bytes a relocation fills, which its name tells.
func fieldSize(name string) int {
	for i, width := range [...]string{"8", "16", "32", "64"} {
		if strings.HasSuffix(name, width) {
			return 1 << i
		}
	}
	return 4
}

func putAddend(kind uint32, code []byte, addend int64) bool {
	size := 4
	if r := elf.R_386(kind); slices.Contains([]elf.R_386{elf.R_386_16, elf.R_386_PC16, elf.R_386_8, elf.R_386_PC8}, r) {
		size = fieldSize(r.String())
	}
	var field [8]byte
	binary.LittleEndian.PutUint64(field[:], uint64(addend))
	copy(code, field[:size])
	return addend >= -1<<(8*size-1) && addend < 1<<(8*size)
}
