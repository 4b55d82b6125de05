package signatures

// Each signature becomes a caller and a callee in C, and the same two in IR. A callee checks every scalar of its
// arguments, and a caller those of the result. Each check is a call, so the other values must outlive it.

import (
	"fmt"
	"math"
	"strings"

	"mc/lib/target"
)

type writer struct {
	c, ir strings.Builder
	arch  target.Arch
}

func (w *writer) cf(format string, args ...any)  { fmt.Fprintf(&w.c, format, args...) }
func (w *writer) irf(format string, args ...any) { fmt.Fprintf(&w.ir, format, args...) }

func (w *writer) pointer() string { return map[int]string{4: "w", 8: "l"}[w.arch.PtrSize()] }

// resultNumber stands for the result where checks give an argument's number.
const resultNumber = -1

func write(signatures []*signature, arch target.Arch) (c, ir string) {
	w := writer{arch: arch}
	w.cf("#include \"harness.h\"\n")
	for _, s := range signatures {
		for _, t := range s.types {
			t.define(&w.c, &w.ir)
		}
		w.inC(s)
		w.irCallee(s)
		w.irCaller(s)
	}
	w.cf("const struct test tests[] = {\n")
	for _, s := range signatures {
		w.cf("\t{%[1]d, c_caller%[1]d, ir_callee%[1]d, ir_caller%[1]d, c_callee%[1]d},\n", s.seed)
	}
	w.cf("\t{0},\n};\n")
	return w.c.String(), w.ir.String()
}

func (l *leaf) inC() string {
	switch l.scalar {
	case floatType:
		return fmt.Sprintf("%xf", math.Float32frombits(uint32(l.bits)))
	case doubleType:
		return fmt.Sprintf("%x", math.Float64frombits(uint64(l.bits)))
	}
	return fmt.Sprintf("(%s)%#xull", l.c, uint64(l.bits))
}

func (v *value) initialiser() string {
	if v.scalar != nil {
		return v.leaves[0].inC()
	}
	var parts []string
	for _, l := range v.leaves {
		parts = append(parts, l.path+" = "+l.inC())
	}
	return fmt.Sprintf("(%s){%s}", v.name, strings.Join(parts, ", "))
}

func (w *writer) checkInC(v *value, name string, number int) {
	var tests []string
	for _, l := range v.leaves {
		tests = append(tests, name+l.path+" == "+l.inC())
	}
	w.cf("\tcheck(%d, %s);\n", number, strings.Join(tests, " && "))
}

func (w *writer) inC(s *signature) {
	result, params, args := "void", []string{}, []string{}
	if s.result != nil {
		result = s.result.inC()
	}
	for i, arg := range s.args {
		if args = append(args, arg.initialiser()); i < s.fixed {
			params = append(params, fmt.Sprintf("%s a%d", arg.inC(), i))
		} else if i == s.fixed {
			params = append(params, "...")
		}
	}
	if len(params) == 0 {
		params = append(params, "void")
	}
	w.cf("void ir_caller%d(void), ir_callee%[1]d(void);\n", s.seed)
	w.cf("%s c_callee%d(%s) {\n", result, s.seed, strings.Join(params, ", "))
	for i, arg := range s.args {
		if i == s.fixed {
			w.cf("\tva_list list;\n\tva_start(list, a%d);\n", i-1)
		}
		if i >= s.fixed {
			w.cf("\t%s a%d = va_arg(list, %[1]s);\n", arg.inC(), i)
		}
		w.checkInC(&arg, fmt.Sprint("a", i), i)
	}
	if s.result != nil {
		w.cf("\treturn %s;\n", s.result.initialiser())
	}
	if w.cf("}\nstatic void c_caller%d(void) {\n\t", s.seed); s.result != nil {
		w.cf("%s result = ", result)
	}
	if w.cf("((__typeof__(&c_callee%d))through_probe)(%s);\n", s.seed, strings.Join(args, ", ")); s.result != nil {
		w.checkInC(s.result, "result", resultNumber)
	}
	w.cf("}\n")
}

func (w *writer) checkInIR(v *value, name string, number int) {
	if v.scalar == nil {
		_, align, _ := v.layout(w.arch)
		w.irf("\t%%low =w and %s, %d\n\t%%ok =w ceqw %%low, 0\n", name, align-1)
	} else {
		w.irf("\t%%ok =w copy 1\n")
	}
	for _, l := range v.leaves {
		operand, class := name, l.class()
		if v.scalar == nil {
			operand = "%got" + class
			w.irf("\t%%at =%s add %s, %d\n\t%s =%s load%s %%at\n", w.pointer(), name, l.offset, operand, class, l.ir)
		}
		w.irf("\t%%same =w ceq%s %s, %d\n\t%%ok =w and %%ok, %%same\n", class, operand, l.bits)
	}
	w.irf("\tcall $check(w %d, w %%ok)\n", number)
}

// operand returns a value, which it first puts together in memory if it is an aggregate.
func (w *writer) operand(v *value, name string) string {
	if v.scalar != nil {
		return fmt.Sprint(v.leaves[0].bits)
	}
	size, align, _ := v.layout(w.arch)
	w.irf("\t%s =%s alloc%d %d\n", name, w.pointer(), min(max(align, 4), 16), size)
	for _, l := range v.leaves {
		w.irf("\t%%at =%s add %s, %d\n\tstore%s %d, %%at\n", w.pointer(), name, l.offset, l.letter(), l.bits)
	}
	return name
}

func (w *writer) irCallee(s *signature) {
	result, params := "", []string{}
	if s.result != nil {
		result = s.result.inIR()
	}
	for i, arg := range s.args[:s.fixed] {
		params = append(params, fmt.Sprintf("%s %%a%d", arg.inIR(), i))
	}
	if s.isVariadic() {
		params = append(params, "...")
	}
	w.irf("export function %s $ir_callee%d(%s) {\n@start\n", result, s.seed, strings.Join(params, ", "))
	if s.isVariadic() {
		w.irf("\t%%list =%s alloc8 32\n\tvastart %%list\n", w.pointer())
	}
	for i, arg := range s.args {
		if i >= s.fixed && arg.scalar == nil {
			break
		} else if i >= s.fixed {
			w.irf("\t%%a%d =%s vaarg %%list\n", i, arg.ir)
		}
		w.checkInIR(&arg, fmt.Sprintf("%%a%d", i), i)
	}
	if result != "" {
		result = w.operand(s.result, "%result")
	}
	w.irf("\tret %s\n}\n", result)
}

func (w *writer) irCaller(s *signature) {
	w.irf("export function $ir_caller%d() {\n@start\n", s.seed)
	var args []string
	for i, arg := range s.args {
		if i == s.fixed {
			args = append(args, "...")
		}
		args = append(args, arg.inIR()+" "+w.operand(&arg, fmt.Sprintf("%%a%d", i)))
	}
	if w.irf("\t"); s.result != nil {
		w.irf("%%result =%s ", s.result.inIR())
	}
	if w.irf("call $probe(%s)\n", strings.Join(args, ", ")); s.result != nil {
		w.checkInIR(s.result, "%result", resultNumber)
	}
	w.irf("\tret\n}\n")
}
