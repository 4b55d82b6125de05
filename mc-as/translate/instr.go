package translate

import (
	"mc/lib/ir"
	"mc/mc-as/ssa"
)

var arithmetic = [...]ssa.Op{
	ir.Add: ssa.Add, ir.Sub: ssa.Sub, ir.Mul: ssa.Mul, ir.Div: ssa.Div, ir.Neg: ssa.Neg, ir.Udiv: ssa.UDiv,
	ir.Rem: ssa.Rem, ir.Urem: ssa.URem, ir.And: ssa.And, ir.Or: ssa.Or, ir.Xor: ssa.Xor,
	ir.Sar: ssa.Sar, ir.Shr: ssa.Shr, ir.Shl: ssa.Shl,
}

// floatConds follows the order of the IR's float comparisons. Greater is less with the operands exchanged.
var floatConds = [...]struct {
	cond ssa.Cond
	swap bool
}{
	{ssa.FEq, false}, {ssa.FNe, false}, {ssa.FLt, false}, {ssa.FLe, true},
	{ssa.FLe, false}, {ssa.FLt, true}, {ssa.Ordered, false}, {ssa.Unordered, false},
}

// widths follows the order of the IR's loads and extensions: sb, ub, sh, uh, sw, uw.
var widths = [...]uint8{1 | ssa.Signed, 1, 2 | ssa.Signed, 2, 4 | ssa.Signed, 4}

func signedIf(signed bool) uint8 {
	if signed {
		return ssa.Signed
	}
	return 0
}

// instruction translates an instruction, and returns its value if it has one.
func (t *translator) instruction(in *ir.Instr) ssa.Value {
	class := ssa.Class(in.Type)
	operand := func(n int) ssa.Value {
		if in.Operands[n] == 0 {
			return 0
		}
		return t.operand(in.Operands[n], ssa.Class(in.OperandClass(n, ir.Type(t.Pointer))))
	}
	switch op := in.Op; {
	case op == ir.Nop:
		return 0
	case op <= ir.Shl:
		return t.Op(arithmetic[op], operand(0), operand(1))
	case op <= ir.Cugtl:
		return t.Compare(ssa.Cond((op-ir.Ceqw)%(ir.Ceql-ir.Ceqw)), operand(0), operand(1))
	case op <= ir.Cuod:
		x, y, test := operand(0), operand(1), floatConds[(op-ir.Ceqs)%(ir.Ceqd-ir.Ceqs)]
		if test.swap {
			x, y = y, x
		}
		return t.Compare(test.cond, x, y)
	case op <= ir.Stored:
		x := operand(0)
		return t.Emit(ssa.Inst{Op: ssa.Store, Aux: [...]uint8{1, 2, 4, 8, 4, 8}[op-ir.Storeb], A: operand(1), B: x})
	case op <= ir.Loaduw:
		load := ssa.Inst{Op: ssa.Load, Class: ssa.W, Aux: widths[op-ir.Loadsb], A: operand(0)}
		signed := load.IsSigned()
		if load.Size() == 4 {
			load.Aux = 4
		}
		return t.Resize(t.Emit(load), class, signed)
	case op >= ir.Extsb && op <= ir.Extuw:
		width := ssa.Inst{Aux: widths[op-ir.Extsb]}
		return t.Resize(t.Narrow(operand(0), width.Size(), width.IsSigned()), class, width.IsSigned())
	case op >= ir.Stosi && op <= ir.Dtoui:
		return t.Unary(ssa.ToInt, class, signedIf(op == ir.Stosi || op == ir.Dtosi), operand(0))
	case op >= ir.Swtof && op <= ir.Ultof:
		return t.Unary(ssa.ToFloat, class, signedIf(op == ir.Swtof || op == ir.Sltof), operand(0))
	}
	switch in.Op {
	case ir.Load:
		return t.Load(class, operand(0), 0)
	case ir.Blit:
		size, _ := t.fn.Number(in.Operands[2])
		t.Copy(operand(1), operand(0), size)
	case ir.Alloc4, ir.Alloc8, ir.Alloc16:
		return t.alloc(operand(0), 4<<(in.Op-ir.Alloc4))
	case ir.Exts, ir.Truncd:
		return t.Unary(ssa.Convert, class, 0, operand(0))
	case ir.Cast, ir.Copy:
		return t.As(operand(0), class)
	case ir.Vastart:
		t.vaStart(operand(0))
	case ir.Vaarg:
		return t.vaArg(operand(0), class)
	case ir.Dbgloc:
		t.location(in)
	case ir.Raw:
		t.raw(in)
	case ir.Call:
		return t.call(in, operand(0))
	case ir.Syscall:
		return t.syscall(in)
	case ir.Phi:
		variable := t.phis[0]
		t.phis = t.phis[1:]
		return t.read(variable)
	}
	return 0
}

func (t *translator) alloc(size ssa.Value, align int64) ssa.Value {
	if n, fixed := t.Number(size); fixed && t.Block == 0 && uint64(n) <= ir.MaxSize {
		return t.slot(n, align)
	}
	return t.Unary(ssa.Alloca, t.Pointer, 0, t.OpImm(ssa.And, t.OpImm(ssa.Add, size, 15), -16))
}

func (t *translator) findLocations() {
	if t.fn.File == "" {
		return
	}
	var last *ir.Instr
	for _, block := range t.fn.Blocks {
		t.lastLocations = append(t.lastLocations, last)
		for i := range block.Instrs {
			if block.Instrs[i].Op == ir.Dbgloc {
				last = &block.Instrs[i]
			}
		}
	}
}

func (t *translator) location(in *ir.Instr) {
	if t.fn.File == "" {
		return
	}
	if len(t.Lines) == 0 {
		t.Lines = append(t.Lines, ssa.Line{})
	}
	line, _ := t.fn.Number(in.Operands[0])
	column, _ := t.fn.Number(in.Operands[1])
	t.Line, t.Lines = int32(len(t.Lines)), append(t.Lines, ssa.Line{Line: int32(line), Column: int32(column)})
}

func (t *translator) raw(in *ir.Instr) {
	code := ssa.RawCode{Size: int(in.Type.Size())}
	code.Bits, _ = t.fn.Number(in.Operands[0])
	if in.Count > 0 {
		reloc := t.fn.Relocs[in.First]
		kind, err := t.module.Symbols.RawReloc(reloc, code.Bits, code.Size)
		if err != nil {
			t.failf(in.Pos, "%v", err)
		}
		code.Reloc, code.Addend = kind, reloc.Addend
		code.Symbol, _ = t.module.Symbols.Reference(reloc.Symbol)
	}
	t.Emit(ssa.Inst{Op: ssa.Raw, Imm: int64(len(t.Raws))})
	t.Raws = append(t.Raws, code)
}
