// Package arm selects and encodes instructions for 32-bit Arm: A32 on ARMv7-A, with VFPv3-D16.
//
// Most instructions are encoded as they are selected, all but their registers. r12 and d8 are never allocated, so the
// encoder can use them for what it learns only then, such as a far offset in the frame. A single lives in the lower
// half of a double register, so both have the same number in an instruction.
//
// ARMv7-A need not have a divide instruction, so package opt divides with doubles.
package arm

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/arch/arm/armasm"

	"mc/mc-as/abi"
	"mc/mc-as/armfamily"
	"mc/mc-as/isa"
	"mc/mc-as/mach"
	"mc/mc-as/opt"
)

// Set describes the instruction set.
var Set = isa.Set{
	Target:    target{},
	Machine:   opt.Machine{UnsignedConversions: true, OrdersLongs: true},
	FuncAlign: 4,
	InstAlign: 4,
	Flags:     0x05000400, // version 5 of the EABI, hard float
	Abs32:     uint32(elf.R_ARM_ABS32),
	Rel32:     uint32(elf.R_ARM_REL32),
	RawReloc:  rawReloc,
	PutAddend: putAddend,

	CodeMark:    "$a",
	Attributes:  attributes(),
	Disassemble: disassemble,
}

const (
	r0           mach.Reg = 0
	r4           mach.Reg = 4
	fp           mach.Reg = 11
	scratch      mach.Reg = 12
	sp           mach.Reg = 13
	lr           mach.Reg = 14
	pc           mach.Reg = 15
	env                   = mach.Reg(abi.ARMEnv)
	d0                    = mach.Float0
	floatScratch          = d0 + 8
)

var registers = mach.Registers{
	Order: [2][]mach.Reg{
		mach.Ints:   slices.Concat([]mach.Reg{3, 2, 1, 0, lr}, mach.Run(r4, fp)),
		mach.Floats: slices.Concat([]mach.Reg{d0 + 7, d0 + 6, d0 + 5, d0 + 4}, mach.Run(d0, d0+3), mach.Run(d0+9, d0+15)),
	},
	CalleeSaved:  mach.SetOf(mach.Run(r4, fp)...) | mach.SetOf(mach.Run(d0+8, d0+15)...),
	FramePointer: fp,
	Scratch:      [2]mach.Reg{scratch, floatScratch},
}

type target struct{}

func (target) Registers() *mach.Registers { return &registers }

// The operations. Code is an instruction word without its registers, unless said otherwise.
const (
	opPlain       = mach.FirstTargetOp + iota // Dst, A and B go in the fields Rd, Rn and Rm
	opMultiply                                // Dst = A × B + Index; these go in the fields of mla
	opJoin                                    // A and B to the halves of Dst
	opMaskedShift                             // B shifted by A modulo 32
	opConst                                   // the integer Imm
	opFloatConst                              // the float of Size bytes with the bits Imm
	opAddress                                 // of Place
	opFromGOT                                 // the address of Place's symbol
	opThread                                  // the address of Place's thread-local symbol; Code is the ssa.Access
	opAccess                                  // load Dst or store A, at B and Place
	opIndexed                                 // the same at B and Index
	opChoose                                  // compare, then move Index or Extra to Dst by the upper or lower word of Imm
	opCarry                                   // compare, then combine Index, Extra and the carry by the word Imm
	opBranch                                  // compare, then branch
	opBlit                                    // Imm bytes from B to A
	opAlloca
)

// attributes says what the code needs, by the tags of the "Addenda to the ABI", part 3.
func attributes() []byte {
	tags := []byte{
		6, 10, // CPU_arch: v7
		7, 'A', // CPU_arch_profile
		8, 1, // ARM_ISA_use
		9, 2, // THUMB_ISA_use: a linker may use Thumb-2
		10, 4, // FP_arch: VFPv3-D16
		20, 1, // ABI_FP_denormal
		21, 1, // ABI_FP_exceptions
		23, 3, // ABI_FP_number_model: IEEE 754
		24, 1, // ABI_align_needed: 8 bytes
		25, 1, // ABI_align_preserved: 8 bytes, except in leaves
		28, 1, // ABI_VFP_args
		34, 1, // CPU_unaligned_access
	}
	const vendor, wholeFile = "aeabi\x00", 1
	file := append(binary.LittleEndian.AppendUint32([]byte{wholeFile}, uint32(5+len(tags))), tags...)
	section := binary.LittleEndian.AppendUint32([]byte{'A'}, uint32(4+len(vendor)+len(file)))
	return append(append(section, vendor...), file...)
}

// field is the place in an instruction or a word where a REL relocation keeps its addend.
type field uint8

const (
	wholeWord field = iota + 1
	low31
	branchOffset
	halfImmediate
)

// fields lists the relocations that code and data can have.
var fields = map[elf.R_ARM]field{
	elf.R_ARM_ABS32: wholeWord, elf.R_ARM_REL32: wholeWord, elf.R_ARM_GOTOFF: wholeWord, elf.R_ARM_GOTPC: wholeWord,
	elf.R_ARM_GOT32: wholeWord, elf.R_ARM_GOT_PREL: wholeWord, elf.R_ARM_TARGET1: wholeWord, elf.R_ARM_TARGET2: wholeWord,
	elf.R_ARM_TLS_GD32: wholeWord, elf.R_ARM_TLS_LDM32: wholeWord, elf.R_ARM_TLS_LDO32: wholeWord,
	elf.R_ARM_TLS_IE32: wholeWord, elf.R_ARM_TLS_LE32: wholeWord,
	elf.R_ARM_PREL31: low31,
	elf.R_ARM_CALL:   branchOffset, elf.R_ARM_JUMP24: branchOffset, elf.R_ARM_PC24: branchOffset, elf.R_ARM_PLT32: branchOffset,
	elf.R_ARM_MOVW_ABS_NC: halfImmediate, elf.R_ARM_MOVT_ABS: halfImmediate,
	elf.R_ARM_MOVW_PREL_NC: halfImmediate, elf.R_ARM_MOVT_PREL: halfImmediate,
}

func rawReloc(name string, _ int64, size int) (kind uint32, isBranch bool, err error) {
	if size < 4 {
		return 0, false, errors.New("raw code for arm is made of whole words")
	}
	kind, _ = isa.RelocNamed(name, elf.R_ARM_TLS_LDO12)
	where, known := fields[elf.R_ARM(kind)]
	if !known {
		return 0, false, fmt.Errorf("%s is not a relocation of a word, a branch, movw or movt on arm", name)
	}
	return kind, where == branchOffset, nil
}

func putAddend(kind uint32, code []byte, addend int64) bool {
	mask, value, ok := ^uint32(0), uint32(addend), armfamily.Fits(addend, 33)
	switch fields[elf.R_ARM(kind)] {
	case low31:
		mask, ok = 1<<31-1, armfamily.Fits(addend, 31)
	case branchOffset:
		mask, value, ok = 1<<24-1, uint32(addend>>2), armfamily.Fits(addend, 26) && addend&3 == 0
	case halfImmediate:
		mask, value, ok = half(0xffff), half(value), armfamily.Fits(addend, 16)
	}
	binary.LittleEndian.PutUint32(code, binary.LittleEndian.Uint32(code)&^mask|value&mask)
	return ok
}

func disassemble(code []byte, _ uint64) (string, int) {
	in, err := armasm.Decode(code, armasm.ModeARM)
	if err != nil {
		return "", 0
	}
	return armasm.GNUSyntax(in), in.Len
}
