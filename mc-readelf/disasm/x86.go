package disasm

import (
	"bytes"

	"golang.org/x/arch/x86/x86asm"
)

// newerX86 has instructions without operands that x86asm does not know.
var newerX86 = []struct{ code, text string }{
	{"\xf3\x0f\x1e\xfa", "endbr64"}, {"\xf3\x0f\x1e\xfb", "endbr32"}, {"\x0f\x01\xee", "rdpkru"}, {"\x0f\x01\xef", "wrpkru"},
}

func decodeX86(code []byte, address uint64, mode int) Instruction {
	for _, newer := range newerX86 {
		if bytes.HasPrefix(code, []byte(newer.code)) {
			return Instruction{Text: newer.text, Size: len(newer.code), Unit: 1}
		}
	}
	decoded, err := x86asm.Decode(code, mode)
	if err != nil || decoded.Op == 0 || decoded.Len == 0 {
		return directive(".byte", uint32(code[0]), 1)
	}
	in := Instruction{Text: x86asm.GNUSyntax(decoded, 0, nil), Size: decoded.Len, Unit: 1}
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
