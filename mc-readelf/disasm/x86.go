package disasm

import (
	"bytes"
	"math"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// newerX86 has instructions without operands that x86asm does not know, or takes for longer than they are.
var newerX86 = []struct{ code, text string }{
	{"\xf3\x0f\x1e\xfa", "endbr64"}, {"\xf3\x0f\x1e\xfb", "endbr32"}, {"\x0f\x01\xee", "rdpkru"}, {"\x0f\x01\xef", "wrpkru"},
	{"\xc5\xf8\x77", "vzeroupper"}, {"\xc5\xfc\x77", "vzeroall"}, {"\x66\x90", "xchg %ax,%ax"},
}

func decodeX86(code []byte, address uint64, mode int) Instruction {
	for _, newer := range newerX86 {
		if bytes.HasPrefix(code, []byte(newer.code)) {
			return Instruction{Text: newer.text, Size: len(newer.code), Unit: 1}
		}
	}
	if in, ok := decodeBMI(code, address, mode); ok {
		return in
	}
	if in, ok := decodeShadowStack(code, mode); ok {
		return in
	}
	decoded, err := x86asm.Decode(code, mode)
	if err != nil || decoded.Op == 0 || decoded.Len == 0 {
		return directive(".byte", uint32(code[0]), 1)
	}
	code, decoded.Mode = code[:decoded.Len], mode // vector instructions come without a mode
	amendOperands(&decoded, code)
	in := Instruction{Text: amendText(x86asm.GNUSyntax(decoded, 0, nil), &decoded, code), Size: decoded.Len, Unit: 1}
	next := address + uint64(decoded.Len)
	for _, arg := range decoded.Args {
		switch arg := arg.(type) {
		case x86asm.Rel:
			in.branchTo((next + uint64(arg)) & (1<<mode - 1))
		case x86asm.Mem:
			if arg.Base == x86asm.RIP {
				in.referTo(next+uint64(int32(arg.Disp)), "#")
			}
		}
	}
	return in
}

// vectorPrefix returns the size of the VEX or EVEX prefix that an instruction starts with, or 0.
func vectorPrefix(code []byte, mode int) int {
	if len(code) < 4 || mode == 32 && code[1] < 0xc0 { // there the same bytes also start les, lds and bound
		return 0
	}
	switch code[0] {
	case 0xc5:
		return 2
	case 0xc4:
		return 3
	case 0x62:
		return 4
	}
	return 0
}

// zeroAddress stands for the address 0, which objects are full of and which x86asm would print as nothing.
const zeroAddress, zeroAddressText = math.MinInt64 + 1, "-0x7fffffffffffffff"

// amendOperands corrects the operands that x86asm decodes or prints wrongly.
func amendOperands(in *x86asm.Inst, code []byte) {
	for i, arg := range in.Args {
		switch arg := arg.(type) {
		case x86asm.Imm:
			if in.DataSize == 16 && arg < 0 {
				in.Args[i] = arg & 0xffff
			}
		case x86asm.Mem:
			switch modRM := vectorPrefix(code, in.Mode) + 1; {
			case modRM > 1 && modRM < len(code) && code[modRM]&0xc7 == 5 && in.Mode == 64:
				arg.Base = x86asm.RIP
			case arg.Base == x86asm.R12 && arg.Index == 0 && arg.Scale == 1: // like %rsp, it cannot go without a SIB byte
				arg.Scale = 0
			case arg.Base == 0 && arg.Disp == 0:
				arg.Disp = zeroAddress
			default:
				continue
			}
			in.Args[i] = arg
		}
	}
}

// noSegment undoes x86asm's taking a byte inside a VEX or EVEX prefix for a segment prefix.
var noSegment = strings.NewReplacer("%cs:", "", "%ds:", "", "%es:", "", "%fs:", "", "%gs:", "", "%ss:", "")

// amendText puts GNU's words where x86asm has Intel's or its own.
func amendText(text string, in *x86asm.Inst, code []byte) string {
	if in.Op == x86asm.MOV && len(code) == 10 && code[1]&0xf8 == 0xb8 && in.DataSize == 64 {
		return "movabs" + strings.TrimPrefix(text, "mov")
	}
	text = strings.Replace(text, zeroAddressText, "0x0", 1)
	switch {
	case vectorPrefix(code, in.Mode) != 0:
		return noSegment.Replace(text)
	case in.Op == x86asm.MOVSXD && in.DataSize == 64:
		return strings.Replace(text, "movsxd", "movslq", 1)
	case in.Op == x86asm.CDQE:
		return strings.Replace(text, "cdqe", "cltq", 1)
	case in.Op == x86asm.NOP:
		return strings.ReplaceAll(text, "data32", "data16")
	case in.Op == x86asm.JMP || in.Op == x86asm.CALL:
		if rest, ok := strings.CutPrefix(text, "ds "); ok {
			return "notrack " + rest
		}
	}
	return text
}

// decodeShadowStack decodes rdssp and incssp, which every unwinder has.
func decodeShadowStack(code []byte, mode int) (Instruction, bool) {
	rest, ok := bytes.CutPrefix(code, []byte{0xf3})
	var rex byte
	if ok && mode == 64 && len(rest) > 0 && rest[0]&0xf0 == 0x40 {
		rex, rest = rest[0], rest[1:]
	}
	if !ok || len(rest) < 3 || rest[0] != 0x0f {
		return Instruction{}, false
	}
	var name string
	switch [2]byte{rest[1], rest[2] &^ 7} {
	case [2]byte{0x1e, 0xc8}:
		name = "rdssp"
	case [2]byte{0xae, 0xe8}:
		name = "incssp"
	default:
		return Instruction{}, false
	}
	wide := rex >> 3 & 1
	text := name + [...]string{"d ", "q "}[wide] + generalRegister(rex&1<<3|rest[2]&7, wide)
	return Instruction{Text: text, Size: len(code) - len(rest) + 3, Unit: 1}, true
}

// generalRegister names a register of 32 bits, or of 64 if wide is 1.
func generalRegister(number, wide byte) string {
	register := [...]x86asm.Reg{x86asm.EAX, x86asm.RAX}[wide] + x86asm.Reg(number)
	return "%" + strings.Replace(strings.ToLower(register.String()), "l", "d", 1)
}

// bmiForms gives the bit manipulation instructions by opcode map, opcode and implied prefix. In the text, M is the
// register or memory operand, R the register beside it, and V the one in the VEX prefix.
var bmiForms = map[[3]byte]string{
	{2, 0xf2, 0}: "andn M,V,R", {2, 0xf3, 0}: "bls M,V", {2, 0xf5, 0}: "bzhi V,M,R", {2, 0xf5, 2}: "pext M,V,R",
	{2, 0xf5, 3}: "pdep M,V,R", {2, 0xf6, 3}: "mulx M,V,R", {2, 0xf7, 0}: "bextr V,M,R", {2, 0xf7, 1}: "shlx V,M,R",
	{2, 0xf7, 2}: "sarx V,M,R", {2, 0xf7, 3}: "shrx V,M,R", {3, 0xf0, 3}: "rorx I,M,R",
}

// decodeBMI decodes the VEX instructions on general registers, which x86asm lacks.
// It gets M and R by decoding a mov with the same operands.
func decodeBMI(code []byte, address uint64, mode int) (Instruction, bool) {
	if len(code) < 5 || vectorPrefix(code, mode) != 3 {
		return Instruction{}, false
	}
	form := bmiForms[[3]byte{code[1] & 31, code[3], code[2] & 3}]
	if form == "" {
		return Instruction{}, false
	}
	var mov []byte
	var wide byte
	if mode == 64 {
		wide = code[2] >> 7
		mov = append(mov, 0x40|wide<<3|^code[1]>>5)
	}
	mov = append(mov, 0x8b)
	extra := 4 - len(mov)
	mov = append(mov, code[4:min(len(code), 10)]...)
	immediate := strings.Count(form, "I")
	in := decodeX86(mov, address+uint64(extra+immediate), mode)
	_, operands, isMov := strings.Cut(in.Text, "mov ")
	if in.Size += extra + immediate; !isMov || in.Size > len(code) {
		return Instruction{}, false
	}
	operands, _, _ = strings.Cut(operands, " ")
	comma := strings.LastIndexByte(operands, ',')
	in.Text = strings.NewReplacer("M", operands[:comma], "R", operands[comma+1:], "I", "$"+hex(uint64(code[in.Size-1])),
		"V", generalRegister(^code[2]>>3&15, wide),
		"bls", "bls"+[...]string{"", "r", "msk", "i"}[code[4]>>3&3]).Replace(form)
	if in.HasTarget {
		in.referTo(in.Target, "#")
	}
	return in, true
}
