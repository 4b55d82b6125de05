package ssa

import (
	"fmt"
	"strings"
)

var opNames = [numOps]string{
	"nop", "const", "symbol", "slot", "argarea", "callarea", "table", "var", "phi", "copy",
	"add", "mul", "and", "or", "xor", "mulhigh", "umulhigh", "sub", "shl", "shr", "sar", "rotr", "neg", "cmp", "select",
	"signextend", "zeroextend", "truncate", "cast", "convert", "toint", "tofloat", "join", "half", "threadaddr",
	"div", "udiv", "rem", "urem", "load", "param", "result", "alloca",
	"set", "store", "blit", "raw", "call", "syscall", "return",
}

func (op Op) String() string { return opNames[op] }

func (c Class) String() string { return [...]string{"", "w", "l", "s", "d"}[c] }

func (c Cond) String() string {
	return [...]string{
		"eq", "ne", "lt", "ge", "le", "gt", "below", "aboveeq", "beloweq", "above",
		"feq", "fne", "flt", "fnotlt", "fle", "fnotle", "ordered", "unordered",
	}[c]
}

// String lists the reachable blocks, for people who work on the compiler.
func (f *Func) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "function $%s\n", f.Name)
	for _, id := range f.Graph().Order {
		block := &f.Blocks[id]
		fmt.Fprintf(&out, "@%d(%s)\n", id, f.listText(block.Params))
		for _, v := range block.Insts {
			fmt.Fprintf(&out, "\t%s\n", f.instText(v))
		}
		if block.Kind == Exit {
			continue
		}
		out.WriteString("\t" + [...]string{Trap: "trap", Jump: "jump", Branch: "branch", Switch: "switch"}[block.Kind])
		if block.Control != 0 {
			out.WriteString(" " + f.valueText(block.Control))
		}
		for _, edge := range block.Succs {
			fmt.Fprintf(&out, " @%d(%s)", edge.To, f.listText(edge.Args))
		}
		out.WriteString("\n")
	}
	return out.String()
}

func (f *Func) instText(v Value) string {
	in := f.Insts[v]
	text := in.Op.String()
	if in.Class != Void {
		text = fmt.Sprintf("%%%d =%s %s", v, in.Class, text)
	}
	if in.Op == Cmp {
		text += "." + in.Cond().String()
	} else if in.Aux != 0 {
		text += fmt.Sprintf(".%#x", in.Aux)
	}
	var operands []Value
	f.Operands(&in, func(v *Value) { operands = append(operands, *v) })
	text += " " + f.listText(operands)
	if in.Offset() != 0 && !in.Op.HasSite() {
		text += fmt.Sprintf(" [%d]", in.Offset())
	}
	return text
}

func (f *Func) listText(values []Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = f.valueText(v)
	}
	return strings.Join(texts, ", ")
}

func (f *Func) valueText(v Value) string {
	switch in := &f.Insts[v]; {
	case in.Op == Const:
		return fmt.Sprint(in.Imm)
	case in.Op.IsUnplaced():
		return fmt.Sprintf("%s(%d)", in.Op, in.Imm)
	}
	return fmt.Sprintf("%%%d", v)
}
