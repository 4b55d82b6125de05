package x86

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

// form is what a disassembler should make of an opcode. In operands, r is the register and m the other operand, as
// integers of the instruction's size; x and y are the same as vector registers; b, w and d are m with 1, 2 or 4 bytes.
// i is the number, c is cl, and a capital letter must be in memory.
type form struct {
	code           opcode
	name, operands string
	sizes          []int64
}

var (
	anySize  = []int64{1, 2, 4, 8}
	fullSize = []int64{4, 8}
	noSize   = []int64{4}
)

func forms() []form {
	all := []form{
		{load, "MOV", "rm", fullSize}, {store, "MOV", "mr", anySize}, {storeImm, "MOV", "mi", anySize}, {lea, "LEA", "rM", fullSize},
		{test, "TEST", "mr", anySize}, {testImm, "TEST", "mi", anySize}, {xchg, "XCHG", "mr", noSize},
		{imul, "IMUL", "rm", fullSize}, {imulImm, "IMUL", "rmi", fullSize}, {not, "NOT", "m", fullSize}, {neg, "NEG", "m", fullSize},
		{movzxb, "MOVZX", "rb", fullSize}, {movzxw, "MOVZX", "rw", fullSize}, {movsxb, "MOVSX", "rb", fullSize},
		{movsxw, "MOVSX", "rw", fullSize}, {movsxd, "MOVSXD", "rd", []int64{8}},
		{movaps, "MOVAPS", "xy", noSize}, {xorps, "XORPS", "xy", noSize}, {punpckldq, "PUNPCKLDQ", "xy", noSize}, {pshufd, "PSHUFD", "xyi", noSize},
		{loadVector, "MOVUPS", "xy", noSize}, {storeVector, "MOVUPS", "yx", noSize},
		{ucomiss, "UCOMISS", "xy", noSize}, {ucomiss | prefix66, "UCOMISD", "xy", noSize},
		{convert | single, "CVTSS2SD", "xy", noSize}, {convert | double, "CVTSD2SS", "xy", noSize},
		{toVector, "MOVD", "xm", noSize}, {toVector, "MOVQ", "xm", []int64{8}}, {fromVector, "MOVD", "mx", noSize}, {fromVector, "MOVQ", "mx", []int64{8}},
		{x87(ssa.S, 0), "FLD", "M", noSize}, {x87(ssa.S, 3), "FSTP", "M", noSize}, {x87(ssa.D, 0), "FLD", "M", noSize}, {x87(ssa.D, 3), "FSTP", "M", noSize},
	}
	for name, code := range map[string]opcode{"ADD": add, "OR": or, "ADC": adc, "SBB": sbb, "AND": and, "SUB": sub, "XOR": xor, "CMP": cmp} {
		all = append(all, form{code, name, "rm", fullSize}, form{code.toRM(), name, "mr", anySize}, form{code.withImm(), name, "mi", anySize})
	}
	for name, op := range map[string]ssa.Op{"ROR": ssa.Rotr, "SHL": ssa.Shl, "SHR": ssa.Shr, "SAR": ssa.Sar} {
		all = append(all, form{shiftByImm(op), name, "mi", fullSize}, form{shiftByCount(op), name, "mc", fullSize})
	}
	for name, op := range map[string]ssa.Op{"MUL": ssa.UMulHigh, "IMUL": ssa.MulHigh, "DIV": ssa.URem, "IDIV": ssa.Div} {
		all = append(all, form{onDouble(op), name, "m", fullSize})
	}
	for cond, name := range strings.Fields("E NE L GE LE G B AE BE A E NE A BE AE B NP P") {
		all = append(all, form{setcc | opcode(conditions[cond]), "SET" + name, "b", noSize}, form{cmov | opcode(conditions[cond]), "CMOV" + name, "rm", fullSize})
	}
	for suffix, prefix := range map[string]opcode{"SS": single, "SD": double} {
		all = append(all, form{loadVector | prefix, "MOV" + suffix, "xy", noSize}, form{storeVector | prefix, "MOV" + suffix, "yx", noSize},
			form{fromInt | prefix, "CVTSI2" + suffix, "xm", fullSize}, form{toInt | prefix, "CVTT" + suffix + "2SI", "ry", fullSize})
		for name, op := range map[string]ssa.Op{"ADD": ssa.Add, "SUB": ssa.Sub, "MUL": ssa.Mul, "DIV": ssa.Div} {
			all = append(all, form{floatOps[op] | prefix, name + suffix, "xy", noSize})
		}
	}
	return all
}

func named(r mach.Reg, size int64) x86asm.Reg {
	switch {
	case r == noReg:
		return 0
	case size == 1 && r >= sp:
		return x86asm.SPB + x86asm.Reg(r-sp)
	}
	return [...]x86asm.Reg{1: x86asm.AL, 2: x86asm.AX, 4: x86asm.EAX, 8: x86asm.RAX, 16: x86asm.X0}[size] + x86asm.Reg(r)
}

// operands returns every register, and every base with a spread of indexes, scales and displacements.
func (m *machine) operands() (all []operand) {
	count := mach.Reg(2 * m.word)
	for base := range count {
		all = append(all, direct(base))
		for i, disp := range []int64{0, 127, -128, 128, -1 << 31} {
			all = append(all, at(base, disp))
			if index := (base + 3*mach.Reg(i)) % count; index != sp {
				all = append(all, operand{inMemory: true, base: base, index: index, scale: uint8(i % 4), disp: int32(disp)})
			}
		}
	}
	return all
}

// expected returns an instruction as text, or nothing if the target cannot have it.
func (m *machine) expected(f form, size int64, reg mach.Reg, rm operand, imm int64) string {
	text := f.name
	for _, letter := range f.operands {
		width, r := map[rune]int64{'b': 1, 'w': 2, 'd': 4, 'x': 16, 'y': 16}[letter], rm.base
		if width == 0 {
			width = size
		}
		switch {
		case letter == 'i':
			text += fmt.Sprint(" ", imm)
		case letter == 'c':
			text += " CL"
		case letter != 'r' && letter != 'x' && rm.inMemory:
			text += fmt.Sprint(" ", named(rm.base, m.word), "+", named(rm.index, m.word), "*", 1<<rm.scale, "+", rm.disp)
		case letter == 'r' || letter == 'x':
			r = reg
			fallthrough
		default:
			if letter == 'M' || width == 1 && r >= sp && !m.is64() {
				return ""
			}
			text += " " + named(r, width).String()
		}
	}
	return text
}

func decoded(in x86asm.Inst) string {
	text := strings.TrimSuffix(in.Op.String(), "_XMM")
	for _, arg := range in.Args {
		switch arg := arg.(type) {
		case x86asm.Reg:
			text += " " + arg.String()
		case x86asm.Imm:
			text += fmt.Sprint(" ", int64(arg))
		case x86asm.Mem:
			text += fmt.Sprint(" ", arg.Base, "+", arg.Index, "*", max(arg.Scale, 1), "+", int32(arg.Disp))
		}
	}
	return text
}

// TestEncodingsDecode holds every opcode, in every size and with every kind of operand, against Go's disassembler.
func TestEncodingsDecode(t *testing.T) {
	for _, m := range []*machine{&amd64, &i386} {
		e := encoder{mach.NewEmitter(m), m}
		for _, f := range forms() {
			for _, size := range f.sizes {
				for i, rm := range m.operands() {
					reg, imm := mach.Reg(int64(i*5+i/11)%(2*m.word)), int64(100)
					if f.code&imm32 != 0 && size > 1 {
						imm = []int64{100, -128, 128, 30000}[i%4]
					}
					want := m.expected(f, size, reg, rm, imm)
					if size > m.word || want == "" {
						continue
					}
					e.Text = e.Text[:0]
					e.putImm(f.code, size, reg, rm, imm)
					if in, err := x86asm.Decode(e.Text, int(8*m.word)); err != nil || in.Len != len(e.Text) || decoded(in) != want {
						t.Fatalf("% x is %s (%v), want %s", e.Text, decoded(in), err, want)
					}
				}
			}
		}
	}
}

func TestJumpsAndPaddingDecode(t *testing.T) {
	for _, distance := range []int64{0, 2, 129, 130, -126, -127, 1 << 30} {
		for code, want := range map[uint32]x86asm.Op{mach.Always: x86asm.JMP, ifParity: x86asm.JP} {
			text := amd64.PutJump(nil, code, 0, distance)
			in, err := x86asm.Decode(text, 64)
			if err != nil || in.Op != want || in.Args[0] != x86asm.Rel(distance-int64(len(text))) || (len(text) == 2) != (distance >= -126 && distance <= 129) {
				t.Errorf("a jump by %d is % x: %v", distance, text, in)
			}
		}
	}
	for size := 1; size < len(nops); size++ {
		for _, mode := range []int{32, 64} {
			if in, err := x86asm.Decode(amd64.PadLoop(nil, 32-size), mode); err != nil || in.Op != x86asm.NOP || in.Len != size {
				t.Errorf("padding of %d bytes is %v", size, in)
			}
		}
	}
}
