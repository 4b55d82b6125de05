package disasm

import (
	"bytes"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// newerX86 has instructions without operands that x86asm does not know, or takes for longer than they are.
var newerX86 = []struct{ code, text string }{
	{"\xf3\x0f\x1e\xfa", "endbr64"}, {"\xf3\x0f\x1e\xfb", "endbr32"}, {"\x0f\x01\xee", "rdpkru"}, {"\x0f\x01\xef", "wrpkru"},
	{"\xc5\xf8\x77", "vzeroupper"}, {"\xc5\xfc\x77", "vzeroall"},
}

// noSegment undoes x86asm's taking a byte inside a VEX or EVEX prefix for a segment prefix.
var noSegment = strings.NewReplacer("%cs:", "", "%ds:", "", "%es:", "", "%fs:", "", "%gs:", "", "%ss:", "")

func decodeX86(code []byte, address uint64, mode int) Instruction {
	for _, newer := range newerX86 {
		if bytes.HasPrefix(code, []byte(newer.code)) {
			return Instruction{Text: newer.text, Size: len(newer.code), Unit: 1}
		}
	}
	if in, ok := decodeBMI(code, address, mode); ok {
		return in
	}
	decoded, err := x86asm.Decode(code, mode)
	if err != nil || decoded.Op == 0 || decoded.Len == 0 {
		return directive(".byte", uint32(code[0]), 1)
	}
	in := Instruction{Text: x86asm.GNUSyntax(decoded, 0, nil), Size: decoded.Len, Unit: 1}
	if code[0] == 0x62 || code[0]&^1 == 0xc4 {
		in.Text = noSegment.Replace(in.Text)
	}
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
	if len(code) < 5 || code[0] != 0xc4 || mode == 32 && code[1] < 0xc0 {
		return Instruction{}, false
	}
	form := bmiForms[[3]byte{code[1] & 31, code[3], code[2] & 3}]
	if form == "" {
		return Instruction{}, false
	}
	var mov []byte
	v, wide := x86asm.EAX+x86asm.Reg(^code[2]>>3&15), code[2]>>7
	if mode == 64 {
		mov, v = append(mov, 0x40|wide<<3|^code[1]>>5), v+x86asm.Reg(wide)*(x86asm.RAX-x86asm.EAX)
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
		"V", "%"+strings.Replace(strings.ToLower(v.String()), "l", "d", 1),
		"bls", "bls"+[...]string{"", "r", "msk", "i"}[code[4]>>3&3]).Replace(form)
	if in.HasTarget {
		in.referTo(in.Target, "#")
	}
	return in, true
}
