package disasm

import (
	"encoding/binary"
	"strings"

	"golang.org/x/arch/arm/armasm"
	"golang.org/x/arch/arm64/arm64asm"
)

// a64Forms has what arm64asm lacks or shows only by number: branch protection, the system registers that
// programs use, and the atomics of Armv8.1.
var a64Forms = table(
	"1101 0101 0000 0011 0010 0100 oo01 1111", "{o:bti|bti c|bti j|bti jc}",
	"1101 0101 0000 0011 0010 0011 ooo1 1111", "{o:paciaz|paciasp|pacibz|pacibsp|autiaz|autiasp|autibz|autibsp}",
	"1101 0101 0000 0011 0010 0001 ooo1 1111", "{o:pacia1716||pacib1716||autia1716||autib1716}",
	"1101 0101 0000 0011 0010 0000 1111 1111", "xpaclri",
	"1101 0101 0011 1011 1101 0000 010t tttt", "mrs x{#t}, tpidr_el0",
	"1101 0101 0001 1011 1101 0000 010t tttt", "msr tpidr_el0, x{#t}",
	"1101 0101 0011 1011 0100 0100 00rt tttt", "mrs x{#t}, {r:fpcr|fpsr}",
	"1101 0101 0001 1011 0100 0100 00rt tttt", "msr {r:fpcr|fpsr}, x{#t}",
	"1101 0110 0101 1111 0000 1o11 1111 1111", "{o:retaa|retab}",
	"0000 0000 0000 0000 iiii iiii iiii iiii", "udf #{#i}",
	"zz11 1000 aa1s ssss oooo 00nn nnnt tttt",
	"{o:ldadd|ldclr|ldeor|ldset|ldsmax|ldsmin|ldumax|ldumin|swp}{a:_|l|a|al}{z:b|h|_|_} {z:w|w|w|x}{#s}, {z:w|w|w|x}{#t}, [x{#n}]",
	"zz00 1000 1a1s ssss l111 11nn nnnt tttt", "cas{al:_|l|a|al}{z:b|h|_|_} {z:w|w|w|x}{#s}, {z:w|w|w|x}{#t}, [x{#n}]",
)

// numbered31 gives register 31, which a64Forms can only number, its names.
var numbered31 = strings.NewReplacer("[x31", "[sp", "x31", "xzr", "w31", "wzr")

func decodeA64(code []byte, address uint64) Instruction {
	word := binary.LittleEndian.Uint32(code)
	if in, ok := match(a64Forms(), word, address); ok {
		in.Text, in.Size, in.Unit = numbered31.Replace(in.Text), 4, 4
		return in
	}
	decoded, err := arm64asm.Decode(code)
	if err != nil {
		return directive(".inst", word, 4)
	}
	in := Instruction{Text: strings.TrimSpace(arm64asm.GNUSyntax(decoded)), Size: 4, Unit: 4}
	for _, arg := range decoded.Args {
		if offset, ok := arg.(arm64asm.PCRel); ok && decoded.Op == arm64asm.ADRP {
			in.branchTo(address&^0xfff + uint64(offset))
			in.HasTarget = false // a page is not the symbol that happens to span its start
		} else if ok {
			in.branchTo(address + uint64(offset))
		}
	}
	return in
}

// a32Forms has what armasm lacks. Thumb shares those of the coprocessors, with the condition "always".
var a32Forms = table(
	"cccc 1110 oool nnnn tttt pppp qqq1 mmmm", "{l:mcr|mrc}{?c} {p:_|_|_|_|_|_|_|_|_|_|||_|_|_|_}{#p}, {#o}, {t}, cr{#n}, cr{#m}, {#q}",
	"cccc 1101 0D10 1101 dddd 101z iiii iiii", "vpush{?c} {floats}",
	"cccc 1100 1D11 1101 dddd 101z iiii iiii", "vpop{?c} {floats}",
	"cccc 110p uDwl nnnn dddd 1011 iiii iii1", "{l:fstm|fldm}{puw:||ia|ia||db}x{?c} {n}{w:_|!}, {floats}",
	"cccc 110p uDwl nnnn dddd 101z iiii iiii", "{l:vstm|vldm}{puw:||ia|ia||db}{?c} {n}{w:_|!}, {floats}",
	"cccc 1100 0100 uuuu tttt 1011 00M1 mmmm", "vmov{?c} d{#Mm}, {t}, {u}",
	"cccc 1100 0101 uuuu tttt 1011 00M1 mmmm", "vmov{?c} {t}, {u}, d{#Mm}",
	"1110 0111 1111 iiii iiii iiii 1111 iiii", "udf #{#i}",
	"cccc 0111 00o1 dddd 1111 mmmm 0001 nnnn", "{o:sdiv|udiv}{?c} {d}, {n}, {m}",
	"1111 0101 0111 1111 1111 0000 01oo bbbb", "{o:dsb|dmb|isb} "+barriers,
)

const barriers = "{b:#0|oshld|oshst|osh|#4|nshld|nshst|nsh|#8|ishld|ishst|ish|#12|ld|st|sy}"

func decodeA32(code []byte, address uint64) Instruction {
	word := binary.LittleEndian.Uint32(code)
	if in, ok := match(a32Forms(), word, address); ok {
		in.Size, in.Unit = 4, 4
		return in
	}
	decoded, err := armasm.Decode(code, armasm.ModeARM)
	if err != nil {
		return directive(".inst", word, 4)
	}
	in := Instruction{Text: armasm.GNUSyntax(decoded), Size: 4, Unit: 4}
	pc := uint32(address) + 8
	for _, arg := range decoded.Args {
		switch arg := arg.(type) {
		case armasm.PCRel:
			in.branchTo(uint64(pc + uint32(arg)))
		case armasm.Mem:
			if arg.Base == armasm.PC && arg.Sign == 0 {
				in.referTo(uint64(pc+uint32(arg.Offset)), "@")
			}
		}
	}
	return in
}
