package lower

import (
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/types"
)

// value evaluates an expression to a scalar, or to the address of an aggregate. An integer of less than 32 bits is
// extended to a word.
func (l *Lowerer) value(n *ast.Node) value {
	c := l.classOf(n.Type)
	switch n.Op {
	case ast.Const, ast.Unary, ast.Binary, ast.Convert:
		if n.Type.Kind == types.Float {
			return l.float(n, c)
		}
		return l.integer(n, c)
	case ast.Var, ast.Global, ast.Temporary, ast.Deref, ast.Field, ast.Index:
		return l.read(l.place(n))
	case ast.Old:
		return l.read(l.old)
	case ast.Load:
		return l.read(location{base: l.value(n.X), typ: n.Type})
	case ast.Borrow, ast.AddressOf:
		return l.address(l.place(n.X))
	case ast.Address:
		return l.address(location{base: value{kind: symbol, name: n.Decl.Symbol}, offset: int64(n.Value)})
	case ast.Call, ast.CallPtr:
		return l.call(n)
	case ast.Syscall:
		return l.syscall(n)
	case ast.VaArg:
		return l.op(c, "vaarg", l.varargs)
	}
	switch {
	case n.Type.IsAggregate():
		return l.materialise(n)
	case n.Op == ast.String:
		return l.address(location{base: l.stringAt(n.Name), offset: int64(n.Value)})
	}
	result := l.newTemp(c)
	l.deliver(n, destination{location: location{base: result, typ: n.Type, isVariable: true}})
	return result
}

var floatOps = [...]string{scan.Plus: "add", scan.Minus: "sub", scan.Star: "mul", scan.Slash: "div"}

func (l *Lowerer) float(n *ast.Node, c class) value {
	switch x := n.X; {
	case n.Op == ast.Const:
		return value{kind: floating, class: c, number: int64(n.Value)}
	case n.Op == ast.Unary:
		return l.op(c, "neg", l.value(x))
	case n.Op == ast.Binary:
		left := l.operand(x, n.Y.Flags)
		return l.op(c, floatOps[n.Tok], left, l.value(n.Y))
	case x.Type == l.Never:
		return l.unreachable(x)
	case x.Type == l.F32:
		return l.op(c, "exts", l.value(x))
	case x.Type == l.F64:
		return l.op(c, "truncd", l.value(x))
	case x.Is(ast.FitsI32):
		return l.op(c, "swtof", l.integer(x, word))
	case x.Is(ast.FitsU32):
		return l.op(c, "uwtof", l.integer(x, word))
	case x.Type.Size == 8 && !x.Type.Signed:
		return l.op(c, "ultof", l.value(x))
	default:
		return l.op(c, "sltof", l.integer(x, long))
	}
}

// unreachable evaluates an expression that does not finish, and returns something to stand for its value.
func (l *Lowerer) unreachable(n *ast.Node) value {
	l.deliver(n, destination{})
	l.end("hlt")
	return constant(0)
}

// Comparisons, in the order of their tokens.
type condition uint8

const (
	equal condition = iota
	notEqual
	signedLess
	_
	_
	_
	unsignedLess
	unsignedAtMost
	unsignedGreater
	_
	floatLess
)

// comparisons has the instruction for each condition and class.
var comparisons = func() (table [14][128]string) {
	for i, name := range []string{"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge", "lt", "le", "gt", "ge"} {
		for _, c := range "wlsd" {
			table[i][c] = "c" + name + string(c)
		}
	}
	return table
}()

func (l *Lowerer) compare(is condition, c class, x, y value) value {
	return l.op(word, comparisons[is][c], x, y)
}

// comparison evaluates x == y or one of its kin.
func (l *Lowerer) comparison(n *ast.Node) value {
	x, y := n.X, n.Y
	is, less := condition(n.Tok-scan.Eq), signedLess
	var left, right value
	c := long
	if x.Type.Kind == types.Float {
		c, less = l.classOf(x.Type), floatLess
		left = l.operand(x, y.Flags)
		right = l.value(y)
	} else {
		both := x.Flags & y.Flags
		if both&(ast.FitsI32|ast.FitsU32) != 0 {
			c = word
		}
		if n.Is(ast.Unsigned) || c == word && both&ast.FitsI32 == 0 {
			less = unsignedLess
		}
		left, right = l.integers(n, c)
	}
	if is >= signedLess {
		is += less - signedLess
	}
	return l.compare(is, c, left, right)
}

// branch jumps to yes if a condition is not zero, and else to no.
func (l *Lowerer) branch(n *ast.Node, yes, no label) {
	switch {
	case n.Op == ast.Const && n.Value != 0:
		l.jump(yes)
	case n.Op == ast.Const:
		l.jump(no)
	case n.Op == ast.Unary && n.Tok == scan.Not:
		l.branch(n.X, no, yes)
	case n.Op == ast.Binary && n.Tok == scan.AndAnd:
		right := label{"and", l.construct()}
		l.branch(n.X, right, no)
		l.block(right)
		l.branch(n.Y, yes, no)
	case n.Op == ast.Binary && n.Tok == scan.OrOr:
		right := label{"or", l.construct()}
		l.branch(n.X, yes, right)
		l.block(right)
		l.branch(n.Y, yes, no)
	case classFor(n) == word:
		l.jumpIf(l.integer(n, word), yes, no)
	default:
		l.jumpIf(l.compare(notEqual, long, l.integer(n, long), constant(0)), yes, no)
	}
}

// logical evaluates && or || to 0 or 1.
func (l *Lowerer) logical(n *ast.Node) value {
	result, number := l.newTemp(word), l.construct()
	yes, done := label{"true", number}, label{"tested", number}
	l.opTo(result, "copy", constant(0))
	l.branch(n, yes, done)
	l.block(yes)
	l.opTo(result, "copy", constant(1))
	l.block(done)
	return result
}
