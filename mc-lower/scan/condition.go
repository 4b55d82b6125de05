package scan

import (
	"cmp"
	"strconv"

	"mc/mc-lower/source"
)

// maxConditionDepth is how deeply the expression of an #if may nest.
const maxConditionDepth = 200

// evaluator works out the expression of an #if. Every value is text: a setting, a literal, or "1" and "" for
// true and false. Two values that are both numbers compare as numbers.
type evaluator struct {
	*lexer
	rest   []Token
	depth  int
	failed bool
}

func (l *lexer) evaluate(tokens []Token) bool {
	e := evaluator{lexer: l, rest: tokens}
	value := e.or()
	if len(e.rest) > 0 {
		e.fail("the end of the line")
	}
	return isTrue(value) && !e.failed
}

func isTrue(value string) bool { return value != "" && value != "0" && value != "false" }

func truth(b bool) string {
	if b {
		return "1"
	}
	return ""
}

func (e *evaluator) next() Token {
	if len(e.rest) == 0 {
		return Token{Kind: LineEnd, Pos: e.span(e.at).Pos}
	}
	return e.rest[0]
}

func (e *evaluator) accept(kind Kind) bool {
	found := e.next().Kind == kind
	if found {
		e.rest = e.rest[1:]
	}
	return found
}

func (e *evaluator) fail(expected string) {
	if !e.failed {
		e.Errors.Add(e.next().Span(), source.BadDirective, "expected %s, found %s", expected, e.next().Kind)
	}
	e.failed, e.rest = true, nil
}

func (e *evaluator) or() string {
	value := e.and()
	for e.accept(OrOr) {
		value = truth(isTrue(e.and()) || isTrue(value))
	}
	return value
}

func (e *evaluator) and() string {
	value := e.comparison()
	for e.accept(AndAnd) {
		value = truth(isTrue(e.comparison()) && isTrue(value))
	}
	return value
}

func (e *evaluator) comparison() string {
	left := e.operand()
	op := e.next().Kind
	if !op.IsComparison() {
		return left
	}
	e.accept(op)
	right := e.operand()
	order := cmp.Compare(left, right)
	a, errA := strconv.ParseInt(cmp.Or(left, "0"), 0, 64)
	b, errB := strconv.ParseInt(cmp.Or(right, "0"), 0, 64)
	if errA == nil && errB == nil {
		order = cmp.Compare(a, b)
	}
	return truth(op.Holds(order))
}

func (e *evaluator) operand() string {
	if e.depth++; e.depth > maxConditionDepth {
		e.fail("less nesting")
	}
	defer func() { e.depth-- }()
	switch t := e.next(); {
	case e.accept(Not):
		return truth(!isTrue(e.operand()))
	case e.accept(LParen):
		value := e.or()
		if !e.accept(RParen) {
			e.fail("')'")
		}
		return value
	case e.accept(True), e.accept(False):
		return truth(t.Kind == True)
	case e.accept(Int):
		return strconv.FormatUint(e.Numbers[t.Value], 10)
	case e.accept(String):
		return e.Strings[t.Value]
	case e.accept(Ident):
		name := e.Names.Text(Name(t.Value))
		value, set := e.config[name]
		if !set && e.defined[Name(t.Value)] && !e.file.System {
			e.Errors.Add(t.Span(), source.BadDirective, "#if tests settings, and %s is a constant; use if, or --cfg", name)
		}
		return value
	}
	e.fail("a setting, a string or a number")
	return ""
}
