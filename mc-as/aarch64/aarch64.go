// Package aarch64 selects and encodes instructions for 64-bit Arm (Armv8.0-A).
//
// Most instructions are encoded as they are selected, all but their registers. x16, x17 and v31 are never allocated,
// so the encoder can use them for what it learns only then, such as a far offset in the frame. x18 belongs to the
// platform, and x29 always heads the chain of frames, for profilers.
package aarch64

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/arch/arm64/arm64asm"

	"mc/mc-as/isa"
	"mc/mc-as/mach"
	"mc/mc-as/opt"
)

// Set describes the instruction set.
var Set = isa.Set{
	Target:    target{},
	Machine:   opt.Machine{Divide: true, UnsignedConversions: true},
	FuncAlign: 4,
	InstAlign: 4,
	Abs32:     uint32(elf.R_AARCH64_ABS32),
	Abs64:     uint32(elf.R_AARCH64_ABS64),
	Rel32:     uint32(elf.R_AARCH64_PREL32),
	RawReloc:  rawReloc,

	Entry:        []mach.CFIAt{{Kind: mach.CFAIs, Reg: uint8(sp)}},
	ReturnColumn: uint8(lr),
	CodeMark:     "$x",
	Disassemble:  disassemble,
}

// Register 31 is the stack pointer or zero, depending on the instruction.
const (
	x0           mach.Reg = 0
	x1           mach.Reg = 1
	scratch      mach.Reg = 16 // for a value
	farScratch   mach.Reg = 17 // for an address
	fp           mach.Reg = 29
	lr           mach.Reg = 30
	sp           mach.Reg = 31
	zr           mach.Reg = 31
	v0                    = mach.Float0
	floatScratch          = v0 + 31
)

var registers = mach.Registers{
	Order: [2][]mach.Reg{
		// The argument registers come last of the volatile ones, so that they stay free for the values that want them.
		mach.Ints:   slices.Concat(mach.Run(8, 15), mach.Run(0, 7), mach.Run(19, 28)),
		mach.Floats: slices.Concat(mach.Run(v0+16, v0+30), mach.Run(v0, v0+15)),
	},
	CalleeSaved:  mach.SetOf(mach.Run(19, 28)...) | mach.SetOf(mach.Run(v0+8, v0+15)...),
	FramePointer: fp,
	Scratch:      [2]mach.Reg{scratch, floatScratch},
}

type target struct{}

func (target) Registers() *mach.Registers { return &registers }

// The operations. Code is an instruction word without its registers, unless said otherwise.
const (
	opPlain      = mach.FirstTargetOp + iota // Dst, A, B and Index go in the fields Rd, Rn, Rm and Ra
	opConst                                  // the integer Imm, of Size bytes
	opFloatConst                             // the float with the bits Imm
	opAddress                                // of Place
	opFromGOT                                // the address of Place's symbol
	opThread                                 // the address of Place's thread-local symbol; Code is the ssa.Access
	opAccess                                 // load Dst or store A, Size bytes at B and Place
	opIndexed                                // the same at B and Index
	opChoose                                 // compare A and B by Code, then choose Index or Extra by the word Imm
	opBranch                                 // compare A and B by Code, then branch
	opBranchOn                               // Code is a cbz or tbz of A, and Cond is Eq or Ne
	opBlit                                   // Imm bytes from B to A
	opAlloca
)

func rawReloc(name string, number int64, size int) (kind uint32, isBranch bool, err error) {
	if size < 4 {
		return 0, false, errors.New("raw code for aarch64 is made of whole words")
	}
	var reloc elf.R_AARCH64
	switch w := uint32(number); {
	case name == "BRANCH26" && w&0xfc000000 == bl:
		reloc = elf.R_AARCH64_CALL26
	case name == "BRANCH26" && w&0xfc000000 == b:
		reloc = elf.R_AARCH64_JUMP26
	case name == "PAGE21" && w&0x9f000000 == adrp:
		reloc = elf.R_AARCH64_ADR_PREL_PG_HI21
	case name == "PAGEOFF12" && w&0x7fc00000 == add^addImmediate:
		reloc = elf.R_AARCH64_ADD_ABS_LO12_NC
	case name == "PAGEOFF12" && w&0x3b000000 == store|scaledOffset:
		reloc = lowRelocs[accessScale(w)]
	case name == "BRANCH26" || name == "PAGE21" || name == "PAGEOFF12":
		return 0, false, fmt.Errorf("%s does not fit the instruction %#08x", name, w)
	default:
		n, known := isa.RelocNamed(name, elf.R_AARCH64_COPY)
		reloc = elf.R_AARCH64(n)
		if !known {
			return 0, false, fmt.Errorf("aarch64 has no relocation %s", name)
		}
	}
	branches := []elf.R_AARCH64{elf.R_AARCH64_CALL26, elf.R_AARCH64_JUMP26, elf.R_AARCH64_CONDBR19, elf.R_AARCH64_TSTBR14}
	return uint32(reloc), slices.Contains(branches, reloc), nil
}

// lowRelocs relocate the offset of a load or store, by the logarithm of its width.
var lowRelocs = [...]elf.R_AARCH64{
	elf.R_AARCH64_LDST8_ABS_LO12_NC, elf.R_AARCH64_LDST16_ABS_LO12_NC, elf.R_AARCH64_LDST32_ABS_LO12_NC,
	elf.R_AARCH64_LDST64_ABS_LO12_NC, elf.R_AARCH64_LDST128_ABS_LO12_NC,
}

func disassemble(code []byte, address uint64) (string, int) {
	in, err := arm64asm.Decode(code)
	if err != nil {
		return "", 0
	}
	return arm64asm.GNUSyntax(in), 4
}
