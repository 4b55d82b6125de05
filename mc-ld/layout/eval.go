package layout

import (
	"cmp"
	"math/bits"

	"mc/mc-ld/script"
)

// A value is a plain number, an absolute address, or an offset in an output section. The difference shows when one is
// assigned: in an output section, "x = 4" is the fifth byte of the section, and "x = ABSOLUTE(4)" is address 4.
// The rules are those of "The Section of an Expression" in GNU ld's manual.
type value struct {
	n        uint64
	base     *section // nil for a number or an absolute address
	isNumber bool
}

func number(n uint64) value { return value{n: n, isNumber: true} }

func truth(b bool) value {
	if b {
		return number(1)
	}
	return number(0)
}

func (v value) address() uint64 {
	if v.base != nil {
		return v.base.Addr + v.n
	}
	return v.n
}

// alignUp rounds n up to a multiple of align, which need not be a power of two.
func alignUp(n, align uint64) uint64 {
	if align <= 1 {
		return n
	}
	return (n + align - 1) / align * align
}

// evaluate returns the value of a whole expression at the current point of a pass.
func (l *Layout) evaluate(e *script.Expr) value {
	l.fromDot, l.recalls = false, l.recalls || e.Op != script.Number
	return l.eval(e)
}

// constant returns the value of an expression as if it stood outside any output section.
func (l *Layout) constant(e *script.Expr) uint64 {
	current := l.current
	l.current = nil
	n := l.evaluate(e).address()
	l.current = current
	return n
}

// fault notes an error that Check reports if the last pass has it too.
func (l *Layout) fault(e *script.Expr, format string, args ...any) value {
	if len(l.faults) < maxFaults {
		l.faults = append(l.faults, e.At.Errorf(format, args...))
	}
	return number(0)
}

const maxFaults = 100

// literal returns a number as the script's text gives it. Outside output sections, that is an address.
func (l *Layout) literal(n uint64) value {
	return value{n: n, isNumber: l.current != nil || l.saneExpr}
}

// here returns an address as a place in the current section, like the location counter.
func (l *Layout) here(addr uint64) value {
	l.fromDot = true
	if l.current == nil {
		return value{n: addr}
	}
	return value{n: addr - l.current.Addr, base: l.current}
}

func (l *Layout) eval(e *script.Expr) value {
	switch e.Op {
	case script.Number:
		return l.literal(e.Number)
	case script.Dot:
		return l.here(l.dot)
	case script.SizeOfHeaders:
		if l.flat {
			return number(0)
		}
		return number(l.headerSize())
	case script.MaxPageSize:
		return number(l.maxPageSize())
	case script.CommonPageSize:
		return number(min(cmp.Or(l.cfg.CommonPageSize, 4096), l.maxPageSize()))
	case script.Symbol:
		return l.evalSymbol(e)
	case script.Defined:
		if i, ok := l.symbolByName[e.Name]; ok && (l.symbols[i].assigned == l.passes || l.inMemory && l.symbols[i].assigned != 0) {
			return truth(true)
		}
		_, ok := l.lookup(e.Name)
		return truth(ok)
	case script.Addr, script.LoadAddr, script.SizeOf, script.AlignOf:
		return l.evalSection(e)
	case script.Origin, script.Length:
		r := l.regionByName[e.Name]
		if r == nil {
			return l.fault(e, "there is no memory region %s", e.Name)
		} else if e.Op == script.Length {
			return number(r.length)
		}
		return l.here(r.origin)
	case script.Conditional:
		if l.eval(e.X).n != 0 {
			return l.eval(e.Y)
		}
		return l.eval(e.Z)
	}
	x := l.eval(e.X)
	switch e.Op {
	case script.Negate:
		x.n = -x.n
	case script.Not:
		x.n = truth(x.n == 0).n
	case script.Complement:
		x.n = ^x.n
	case script.Absolute:
		x, l.fromDot = value{n: x.address()}, false
	case script.AlignDot:
		x = l.here(alignUp(l.dot, x.n))
	case script.Log2Ceil:
		x = number(uint64(bits.Len64(max(x.n, 1) - 1)))
	case script.DataSegmentEnd:
		l.data.end, l.data.ended = x.n, true
	case script.SegmentStart:
		if start, ok := l.cfg.SegmentStarts[e.Name]; ok {
			return l.here(start)
		}
		x = l.here(x.n)
	case script.Assert:
		if x.n == 0 {
			l.fault(e, "%s", e.Name)
		}
	default:
		return l.evalBinary(e, x)
	}
	return x
}

// lookup returns the value that an input gives to a symbol.
func (l *Layout) lookup(name string) (Value, bool) {
	if l.estimating {
		return Value{}, false
	}
	l.flush()
	return l.host.Lookup(name)
}

func (l *Layout) evalSymbol(e *script.Expr) value {
	var s *symbolState
	if i, ok := l.symbolByName[e.Name]; ok && l.symbols[i].assigned != 0 {
		s = &l.symbols[i]
	}
	// A forward reference gets the value of the last pass, but "x = x + 1" starts afresh from an input's x.
	var v value
	if s != nil && (s.assigned == l.passes || s != l.assigning) {
		v = s.value
	} else {
		input, ok := l.lookup(e.Name)
		if !ok {
			return l.fault(e, "undefined symbol %s referenced in expression", e.Name)
		}
		v.n = input.Addr
		if input.Out != 0 {
			v.base = l.sections[input.Out]
			v.n -= v.base.Addr
		}
	}
	if v.base == nil {
		return l.literal(v.n)
	}
	return v
}

func (l *Layout) evalSection(e *script.Expr) value {
	s := l.find(e.Name)
	switch {
	case s == nil:
		return l.fault(e, "there is no output section %s", e.Name)
	case e.Op == script.Addr:
		return value{base: s}
	case e.Op == script.LoadAddr:
		l.fromDot = l.fromDot && s.desc.Load == nil
		return value{n: s.Load}
	case e.Op == script.SizeOf:
		return number(s.Size)
	case !s.used:
		return number(0)
	}
	return number(s.Align)
}

func (l *Layout) evalBinary(e *script.Expr, x value) value {
	// GNU ld evaluates both sides, but "DEFINED(x) && x > 4" should not fail for want of x.
	if e.Op == script.LogicalAnd && x.address() == 0 || e.Op == script.LogicalOr && x.address() != 0 {
		return truth(e.Op == script.LogicalOr)
	}
	y := l.eval(e.Y)
	result, alike := y, x.base == y.base && x.isNumber == y.isNumber
	switch {
	case alike || x.isNumber:
	case y.isNumber:
		result = x
	default: // addresses in different sections meet as absolute ones
		x, y, result, alike, l.fromDot = value{n: x.address()}, value{n: y.address()}, value{}, true, false
	}
	a, b := x.n, y.n
	switch e.Op {
	case script.Max:
		result.n = max(a, b)
	case script.Min:
		result.n = min(a, b)
	case script.Align:
		result.n = alignUp(a, b)
	case script.DataSegmentAlign:
		result.n = l.data.align(l.dot, a, b)
	case script.DataSegmentRelroEnd:
		result.n = l.data.endRelro(b, min(a, l.lazySlots()))
	case script.Equal, script.NotEqual, script.Less, script.LessOrEqual, script.Greater, script.GreaterOrEqual:
		return truth(compare(e.Op, a, b))
	case script.LogicalAnd, script.LogicalOr:
		return truth(y.address() != 0)
	default:
		if b == 0 && (e.Op == script.Divide || e.Op == script.Remainder) {
			return l.fault(e, "division by zero")
		}
		result.n = arithmetic(e.Op, a, b)
		if alike {
			return l.literal(result.n)
		}
	}
	return result
}

func compare(op script.Op, a, b uint64) bool {
	switch op {
	case script.Equal:
		return a == b
	case script.NotEqual:
		return a != b
	case script.Less:
		return a < b
	case script.LessOrEqual:
		return a <= b
	case script.Greater:
		return a > b
	}
	return a >= b
}

func arithmetic(op script.Op, a, b uint64) uint64 {
	switch op {
	case script.Add:
		return a + b
	case script.Subtract:
		return a - b
	case script.Multiply:
		return a * b
	case script.Divide:
		return uint64(int64(a) / int64(b))
	case script.Remainder:
		return uint64(int64(a) % int64(b))
	case script.ShiftLeft:
		return a << (b & 63)
	case script.ShiftRight:
		return a >> (b & 63)
	case script.And:
		return a & b
	case script.Or:
		return a | b
	}
	return a ^ b
}
