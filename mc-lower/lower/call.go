package lower

import (
	"fmt"
	"slices"

	"mc/lib/ir"
	"mc/mc-lower/ast"
	"mc/mc-lower/types"
)

type argument struct {
	value
	typ *types.Type
}

// evaluate evaluates a call's arguments in the order written, and returns them in that order.
// They last until the caller cuts l.arguments back to first.
func (l *Lowerer) evaluate(list []*ast.Node) (arguments []argument, first int) {
	first = len(l.arguments)
	lastCall, lastAssign := -1, -1
	for i, n := range list {
		if n.Is(ast.Calls) {
			lastCall = i
		}
		if n.Is(ast.Assigns) {
			lastAssign = i
		}
	}
	for i, n := range list {
		var later ast.Flags // the effects of the arguments after this one
		if i < lastCall {
			later |= ast.Calls
		}
		if i < lastAssign {
			later |= ast.Assigns
		}
		v := l.operand(n, later)
		l.arguments = append(l.arguments, argument{v, n.Type})
	}
	return l.arguments[first:], first
}

func (l *Lowerer) call(n *ast.Node) value {
	d, result, fixed := n.Decl, n.Type, -1
	var callee value
	if d == nil {
		callee = l.operand(n.X, n.Flags)
	} else {
		callee, result = value{kind: symbol, name: d.Symbol}, l.resultType(d)
		if d.Variadic {
			fixed = len(d.Params)
		}
	}
	arguments, first := l.evaluate(n.List)
	if !slices.IsSortedFunc(n.List, func(a, b *ast.Node) int { return a.Slot - b.Slot }) {
		for i, a := range slices.Clone(arguments) {
			arguments[n.List[i].Slot] = a
		}
	}
	if d != nil && d.IsEntry && len(arguments) > 0 {
		arguments[0].typ = l.I32
	}

	l.locate(n.Span)
	var v value
	if result.Size > 0 {
		v = l.newTemp(l.classOf(result))
		l.startDefinition(v)
		l.putType(result)
		l.put(" ")
	} else {
		l.start()
	}
	l.put("call ")
	l.putValue(callee)
	l.putArguments(arguments, fixed)
	l.finish(v)
	l.arguments = l.arguments[:first]

	switch {
	case n.Type == l.Never:
		l.end("hlt")
	case !n.Type.HasValues():
	case result.Size == 0:
		return l.scratch(result).base
	case result.IsAggregate():
		l.frame += result.Size
	default:
		return l.fromC(v, result, n.Type)
	}
	return v
}

// putArguments writes arguments in parentheses, with "..." after the given number, if that is not negative.
func (l *Lowerer) putArguments(arguments []argument, fixed int) {
	l.put("(")
	separator, size := "", int64(0)
	for i := 0; i <= len(arguments); i++ {
		if i == fixed {
			l.put(separator)
			l.put("...")
			separator = ", "
		}
		if i < len(arguments) && arguments[i].typ.Size > 0 {
			l.put(separator)
			l.putType(arguments[i].typ)
			l.put(" ")
			l.putValue(arguments[i].value)
			separator, size = ", ", size+arguments[i].typ.Size
		}
	}
	l.put(")")
	l.outgoing = max(l.outgoing, size)
}

func (l *Lowerer) syscall(n *ast.Node) value {
	given, first := l.evaluate(n.List)
	registers := []argument{given[0]}
	for i, a := range given[1:] {
		if len(registers)-1 < n.List[i+1].Slot {
			registers = append(registers, argument{constant(0), l.Isize})
		}
		registers = append(registers, argument{a.value, l.Isize})
		if a.typ.Size > l.Isize.Size {
			registers = append(registers, argument{l.op(long, "shr", a.value, constant(32)), l.Isize})
		}
	}
	l.arguments = l.arguments[:first]
	result := l.newTemp(l.pointer)
	l.startDefinition(result)
	l.putType(l.Isize)
	l.put(" syscall")
	l.putArguments(registers, -1)
	l.finish(result)
	return result
}

func (l *Lowerer) raw(words []ast.Word) {
	if len(words) == 0 {
		return
	}
	l.start()
	separator := "raw "
	for _, w := range words {
		l.text = fmt.Appendf(l.text, "%s%c %#0*x", separator, "bw"[bit(w.Size > 1)], 2*w.Size, w.Bits)
		if w.Reloc != "" {
			l.text = ir.AppendSymbol(fmt.Appendf(l.text, " %s ", w.Reloc), w.Symbol)
		}
		if w.Addend != 0 {
			l.text = fmt.Appendf(l.text, " + %d", w.Addend)
		}
		separator = ", "
	}
	l.finish(value{})
}
