package ir

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"mc/lib/diag"
	"mc/lib/target"
)

// verifier checks one function, and keeps the first fault.
type verifier struct {
	module  *Module
	fn      *Func
	arch    target.Arch
	symbols map[string]*Decl
	classes []Type
	pos     Pos // of what is being checked
	fault   *diag.Error
}

// failOn records a fault, and underlines word if the line has it.
func (v *verifier) failOn(word, format string, args ...any) {
	if v.fault != nil {
		return
	}
	v.fault = v.module.wordSpan(v.pos, word).Errorf(format, args...)
	if v.module.Source == nil {
		v.fault.Message = fmt.Sprintf("in %s: %s", symbolText(v.fn.Name), v.fault.Message)
	}
}

func (v *verifier) fail(format string, args ...any) { v.failOn("", format, args...) }

func (v *verifier) function() *diag.Error {
	f := v.fn
	v.pos = f.Pos
	if v.module.Source == nil && !v.indexesValid() {
		v.fail("a value, block, type or operation is not one of this function's")
		return v.fault
	}
	v.classes = f.Classes(v.arch)
	if f.Result != Void && !passable(f.Result) {
		v.fail("a function cannot return type %s", typeNames[f.Result])
	}
	v.argumentTypes(f.Params)
	for _, param := range f.Params {
		v.assigned(param.Value, param.Type)
	}
	hasPhis := false
	for b := range f.Blocks {
		block := &f.Blocks[b]
		for i := range block.Instrs {
			in := &block.Instrs[i]
			v.instruction(in)
			if in.Op == Phi {
				hasPhis = true
				if b == 0 || i > 0 && block.Instrs[i-1].Op != Phi {
					v.fail("a phi must start its block, which cannot be the first")
				}
			}
			if f.Naked && in.Op != Raw && in.Op != Dbgloc {
				v.fail("a naked function can hold only raw instructions")
			}
		}
		v.jump(block)
	}
	if hasPhis && v.fault == nil {
		v.phis()
	}
	return v.fault
}

// indexesValid checks what a parser gets right by construction, and a builder's user may not.
func (v *verifier) indexesValid() bool {
	f, ok := v.fn, len(v.fn.Blocks) > 0
	within := func(index, count int) { ok = ok && index >= 0 && index < count }
	typ := func(t Type) { within(int(t), int(firstAggregate)+len(v.module.Aggregates)) }
	values := func(list ...Value) {
		for _, x := range list {
			ok = ok && (x >= 0 && int(x) <= len(f.Temps) || x < 0 && x.Index() < len(f.Consts))
		}
	}
	typ(f.Result)
	for _, c := range f.Consts {
		if c.Kind == SymbolConst {
			within(int(c.Bits), len(f.Symbols))
		}
	}
	for _, arg := range slices.Concat(f.Params, f.Args) {
		typ(arg.Type)
		values(arg.Value)
		within(int(arg.From), len(f.Blocks))
	}
	for _, block := range f.Blocks {
		for _, in := range block.Instrs {
			typ(in.Type)
			values(in.Result, in.Operands[0], in.Operands[1], in.Operands[2])
			within(int(in.Op), int(numOps))
			if in.Op.HasList() {
				within(int(in.First), len(f.Args)+1)
				within(int(in.Count), len(f.Args)-int(in.First)+1)
			} else if in.Count != 0 {
				within(int(in.First), len(f.Relocs))
			}
		}
		values(block.Jump.Value)
		within(int(block.Jump.Kind), int(Hlt)+1)
		for _, to := range block.Jump.Targets() {
			within(int(to), len(f.Blocks))
		}
	}
	return ok
}

func passable(t Type) bool { return t.IsClass() || t.IsSubWord() || t.IsAggregate() }

func (v *verifier) argumentTypes(args []Arg) {
	var env, variadic bool
	for _, arg := range args {
		switch {
		case arg.Type == Env && env, arg.Type == Ellipsis && variadic:
			v.failOn(typeNames[arg.Type], "a list can have only one %s", typeNames[arg.Type])
		case arg.Type == Env:
			env = true
		case arg.Type == Ellipsis:
			variadic = true
		case !passable(arg.Type):
			v.failOn(typeNames[arg.Type], "an argument cannot have type %q", typeNames[arg.Type])
		}
	}
	// Only a call has an ellipsis in its list. A definition may take both, since it does not count on al.
	if env && variadic && v.arch == target.X86_64 {
		v.failOn("env", "env cannot go with variable arguments on x86_64, where both use rax")
	}
}

func (v *verifier) assigned(to Value, t Type) {
	if !to.IsTemp() {
		v.fail("only a temporary can be assigned")
	} else if class, other := t.Class(v.arch), v.classes[to.Index()]; class != other && (class != L || other != W) {
		v.fail("%s is assigned as class %s here, and as %s elsewhere", v.fn.valueText(to), typeNames[class], typeNames[other])
	}
}

func (v *verifier) operand(x Value, want Type) {
	switch {
	case x == 0:
		v.fail("an operand is missing")
	case x.IsTemp():
		class := v.classes[x.Index()]
		if class == want || class == L && want == W {
			return
		}
		if name := v.fn.valueText(x); class == Void {
			v.failOn(name, "%s is never assigned", name)
		} else {
			v.failOn(name, "%s has class %s, but %s is needed here", name, typeNames[class], typeNames[want])
		}
	case v.fn.Consts[x.Index()].Kind == SymbolConst:
		c := v.fn.Consts[x.Index()]
		name := v.fn.Symbols[c.Bits]
		if d := v.symbols[name]; !validName(name) {
			v.fail("a symbol " + badName)
		} else if d != nil && d.Thread && !c.Thread {
			v.failOn(symbolText(name), "%s is thread-local: write thread %[1]s", symbolText(name))
		} else if d != nil && !d.Thread && c.Thread {
			v.failOn(symbolText(name), "%s is not thread-local", symbolText(name))
		}
	}
}

func (v *verifier) instruction(in *Instr) {
	v.pos = in.Pos
	v.result(in)
	if v.fault != nil {
		return
	}
	for i, kind := range []byte(ops[in.Op].operands) {
		v.operand(in.Operands[i], in.OperandClass(i, Pointer(v.arch)))
		if _, isNumber := v.fn.Number(in.Operands[i]); kind == '#' && !isNumber {
			v.fail("operand %d of %s must be a number", i+1, in.Op)
		}
	}
	if in.Op >= Blit && v.fault == nil {
		v.special(in)
	}
}

func (v *verifier) result(in *Instr) {
	results := ops[in.Op].results
	switch {
	case in.Result == 0 && results[0] != '-':
		v.fail("%s needs a temporary for its result", in.Op)
	case in.Result == 0 && in.Type != Void && in.Op != Raw, in.Result != 0 && results == "-":
		v.fail("%s has no result", in.Op)
	case in.Result == 0:
	case in.Op == Call && passable(in.Type), in.Type.IsClass() && strings.IndexByte(results, typeNames[in.Type][0]) >= 0:
		v.assigned(in.Result, in.Type)
	default:
		v.fail("the result of %s must have class %s", in.Op, strings.Join(strings.Split(strings.Trim(results, "-"), ""), " or "))
	}
}

// special checks the rules that belong to one operation.
func (v *verifier) special(in *Instr) {
	f := v.fn
	number := func(i int) uint64 { n, _ := f.Number(in.Operands[i]); return uint64(n) }
	switch in.Op {
	case Blit:
		if number(2) > MaxSize {
			v.fail("blit copies at least nothing and at most 1 GiB")
		}
	case Alloc4, Alloc8, Alloc16:
		if _, fixed := f.Number(in.Operands[0]); fixed && number(0) > MaxSize {
			v.fail("%s takes at least nothing and at most 1 GiB", in.Op)
		} else if in.Type == W && Pointer(v.arch) == L {
			v.fail("the result of %s must have class l on %s", in.Op, v.arch)
		}
	case Vastart:
		if !f.Variadic {
			v.fail("vastart needs a function whose parameters end with ...")
		}
	case Dbgloc:
		if number(0) > math.MaxInt32 || number(1) > math.MaxInt32 {
			v.fail("the line or column is out of range")
		}
	case Raw:
		v.raw(in, int64(number(0)))
	case Call:
		v.argumentTypes(f.List(in))
	case Syscall:
		if in.Count < 1 || in.Count > 7 {
			v.fail("syscall takes a number and at most six arguments")
		}
		if slices.ContainsFunc(f.List(in), func(arg Arg) bool { return arg.Type != W && arg.Type != L }) {
			v.fail("the arguments of syscall must have class w or l")
		}
	}
	for _, arg := range f.List(in) {
		if in.Op == Phi {
			v.operand(arg.Value, in.Type)
		} else if arg.Type != Ellipsis {
			v.operand(arg.Value, arg.Type.Class(v.arch))
		}
	}
}

func (v *verifier) raw(in *Instr, number int64) {
	fixedWidth := v.arch == target.AArch64 || v.arch == target.ARM
	switch t := in.Type; {
	case !t.isStorable() || t.IsFloat():
		v.fail("raw takes type b, h, w or l")
	case fixedWidth && t.Size() < 4:
		v.fail("raw takes type w or l on %s", v.arch)
	case t != L && (number >= 1<<(8*t.Size()) || number < -1<<(8*t.Size()-1)):
		v.fail("%#x does not fit in type %s", number, typeNames[t])
	case in.Count > 0 && !validName(v.fn.Relocs[in.First].Symbol):
		v.fail("a symbol " + badName)
	}
}

func (v *verifier) jump(block *Block) {
	j := &block.Jump
	v.pos = j.Pos
	switch {
	case j.Kind == NoJump:
		v.pos = block.Pos
		v.fail("block @%s does not end with a jump", block.Name)
	case v.fn.Naked && (len(v.fn.Blocks) > 1 || j.Value != 0):
		v.fail("a naked function is one block that ends with a bare ret or hlt")
	case slices.Contains(j.Targets(), 0):
		v.failOn("@"+v.fn.Blocks[0].Name, "nothing may jump to the first block")
	case j.Kind == Jnz:
		v.operand(j.Value, W)
	case j.Kind != Ret || j.Value == 0:
	case v.fn.Result == Void:
		v.fail("%s has no result type, so it cannot return a value", symbolText(v.fn.Name))
	default:
		v.operand(j.Value, v.fn.Result.Class(v.arch))
	}
}

// phis checks that each phi names every predecessor of its block once, and nothing else.
func (v *verifier) phis() {
	f := v.fn
	preds, seenBy := make([]int32, len(f.Blocks)), make([]*Instr, len(f.Blocks))
	for b := range f.Blocks {
		for i, to := range f.Blocks[b].Jump.Targets() {
			if i == 0 || to != f.Blocks[b].Jump.To[0] {
				preds[to]++
			}
		}
	}
	for b := range f.Blocks {
		block := &f.Blocks[b]
		for i := 0; i < len(block.Instrs) && block.Instrs[i].Op == Phi; i++ {
			in := &block.Instrs[i]
			v.pos = in.Pos
			for _, arg := range f.List(in) {
				if from := &f.Blocks[arg.From]; seenBy[arg.From] == in {
					v.failOn("@"+from.Name, "the phi names @%s twice", from.Name)
				} else if !slices.Contains(from.Jump.Targets(), BlockID(b)) {
					v.failOn("@"+from.Name, "@%s does not jump to @%s", from.Name, block.Name)
				}
				seenBy[arg.From] = in
			}
			if in.Count < preds[b] {
				v.fail("the phi has %d values, but %d blocks jump to @%s", in.Count, preds[b], block.Name)
			}
		}
	}
}
