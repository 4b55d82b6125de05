package script

import (
	"errors"
	"strconv"
	"strings"

	"mc/lib/diag"
)

// node returns a new expression. They are allocated in batches, since every link parses a script.
func (p *parser) node(e Expr) *Expr {
	if len(p.exprs) == cap(p.exprs) {
		p.exprs = make([]Expr, 0, 16)
	}
	p.exprs = append(p.exprs, e)
	return &p.exprs[len(p.exprs)-1]
}

func (p *parser) expr() *Expr {
	p.nest()
	start := p.pos
	e := p.binary(1)
	if p.accept('?') {
		yes := p.expr()
		p.expect(':')
		no := p.expr()
		e = p.node(Expr{Op: Conditional, X: e, Y: yes, Z: no, At: p.since(start)})
	}
	p.depth--
	return e
}

func (p *parser) parenthesized() *Expr {
	p.expect('(')
	return p.closed()
}

// closed reads an expression and the parenthesis after it.
func (p *parser) closed() *Expr {
	e := p.expr()
	p.expect(')')
	return e
}

// operators lists the binary operators, each before any other that it starts with.
var operators = [...]struct {
	text       string
	op         Op
	precedence int
}{
	{"||", LogicalOr, 1}, {"&&", LogicalAnd, 2}, {"|", Or, 3}, {"^", Xor, 4}, {"&", And, 5},
	{"==", Equal, 6}, {"!=", NotEqual, 6}, {"<<", ShiftLeft, 8}, {">>", ShiftRight, 8},
	{"<=", LessOrEqual, 7}, {">=", GreaterOrEqual, 7}, {"<", Less, 7}, {">", Greater, 7},
	{"+", Add, 9}, {"-", Subtract, 9}, {"*", Multiply, 10}, {"/", Divide, 10}, {"%", Remainder, 10},
}

// operator returns the index of the binary operator that is next, or -1.
func (p *parser) operator() int {
	c := p.peek()
	for i := range operators {
		if text := operators[i].text; text[0] == c && p.at(text) && !p.at(Discard) {
			return i
		}
	}
	return -1
}

// binary reads operands joined by operators of at least the given precedence.
func (p *parser) binary(lowest int) *Expr {
	start, depth := p.pos, p.depth
	left := p.unary()
	for i := p.operator(); i >= 0 && operators[i].precedence >= lowest; i = p.operator() {
		p.nest() // the tree grows down to the left
		p.advance(len(operators[i].text))
		right := p.binary(operators[i].precedence + 1)
		left = p.node(Expr{Op: operators[i].op, X: left, Y: right, At: p.since(start)})
	}
	p.depth = depth
	return left
}

func (p *parser) unary() *Expr {
	start := p.pos
	sign := strings.IndexByte("-!~+", p.peek())
	if sign < 0 {
		return p.primary()
	}
	p.nest()
	p.advance(1)
	x := p.unary()
	p.depth--
	if sign == 3 {
		return x
	}
	return p.node(Expr{Op: Negate + Op(sign), X: x, At: p.since(start)})
}

func (p *parser) primary() *Expr {
	if p.accept('(') {
		return p.closed()
	}
	start, quoted := p.pos, p.peek() == '"'
	name := p.name(symbolWord, "an expression")
	word := name.Text
	e := Expr{Op: Symbol, Name: word}
	switch {
	case word == ".":
		e = Expr{Op: Dot}
	case quoted:
	case word == "SIZEOF_HEADERS" || word == "sizeof_headers":
		e = Expr{Op: SizeOfHeaders}
	case '0' <= word[0] && word[0] <= '9' || word[0] == '$' && isHex(word[1:]):
		e = Expr{Op: Number, Number: number(word, name.At)}
	case p.peek() == '(':
		if call, ok := p.function(word); ok {
			e = call
		}
	}
	e.At = p.since(start)
	return p.node(e)
}

// function reads the arguments of a built-in function. Any other word is a symbol, as in ".bss start (NOLOAD) :".
func (p *parser) function(word string) (e Expr, ok bool) {
	e.Op, ok = functionOp(word)
	if !ok {
		return e, false
	}
	p.expect('(')
	switch {
	case e.Op == MaxPageSize:
		if p.keyword("COMMONPAGESIZE") {
			e.Op = CommonPageSize
		} else if !p.keyword("MAXPAGESIZE") {
			p.expected("MAXPAGESIZE or COMMONPAGESIZE")
		}
	case e.Op <= Length:
		e.Name = p.name(nameWord, "a name").Text
	case e.Op == SegmentStart:
		e.Name = p.name(nameWord, "the name of a segment").Text
		p.expect(',')
		e.X = p.expr()
	case e.Op == Assert:
		e.X = p.expr()
		p.expect(',')
		e.Name = p.name(patternWord, "a message").Text
	default:
		e.X = p.expr()
		if word == "ALIGN" && p.peek() == ',' {
			e.Op = Align
		}
		if e.Op >= Add {
			p.expect(',')
			e.Y = p.expr()
		}
	}
	p.expect(')')
	if word == "NEXT" {
		e = Expr{Op: Absolute, X: p.node(e)}
	}
	return e, true
}

var functions = [...]struct {
	name string
	op   Op
}{
	{"ALIGN", AlignDot}, {"CONSTANT", MaxPageSize}, {"ADDR", Addr}, {"LOADADDR", LoadAddr}, {"SIZEOF", SizeOf},
	{"ORIGIN", Origin}, {"LENGTH", Length}, {"DEFINED", Defined}, {"ALIGNOF", AlignOf}, {"ABSOLUTE", Absolute},
	{"MAX", Max}, {"MIN", Min}, {"LOG2CEIL", Log2Ceil}, {"NEXT", AlignDot}, {"BLOCK", AlignDot}, {"ASSERT", Assert},
	{"SEGMENT_START", SegmentStart}, {"DATA_SEGMENT_ALIGN", DataSegmentAlign}, {"DATA_SEGMENT_END", DataSegmentEnd},
	{"DATA_SEGMENT_RELRO_END", DataSegmentRelroEnd},
}

func functionOp(word string) (Op, bool) {
	for i := range functions {
		if functions[i].name == word {
			return functions[i].op, true
		}
	}
	return 0, false
}

func isHex(digits string) bool {
	return digits != "" && strings.Trim(digits, "0123456789abcdefABCDEF") == ""
}

// number returns the value of a word such as 10, 010, 0x10, $10, 10h, 10o, 10b, 10d, 4K or 0x1M.
func number(word string, at diag.Span) uint64 {
	digits, base, shift := word, 10, 0
	last := word[len(word)-1] | 0x20
	if unit := strings.IndexByte("km", last); unit >= 0 {
		digits, shift = word[:len(word)-1], 10+10*unit
	}
	switch suffix := strings.IndexByte("hxobd", last); {
	case digits[0] == '$':
		digits, base = digits[1:], 16
	case len(digits) > 2 && digits[0] == '0' && digits[1]|0x20 == 'x':
		digits, base = digits[2:], 16
	case suffix >= 0:
		digits, base = digits[:len(digits)-1], [...]int{16, 16, 8, 2, 10}[suffix]
	case digits[0] == '0':
		base = 8
	}
	value, err := strconv.ParseUint(digits, base, 64)
	if errors.Is(err, strconv.ErrRange) || value<<shift>>shift != value {
		fail(at, "this number does not fit in 64 bits")
	} else if err != nil {
		fail(at, "%.60q is not a number", word)
	}
	return value << shift
}
