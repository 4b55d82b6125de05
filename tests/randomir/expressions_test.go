package randomir

// Every result is defined: no divisor is 0 or -1, no float is converted to an integer that cannot hold it, and the bits
// of a NaN, which differ between processors, are never looked at.

import (
	"fmt"
	"math"
	"math/bits"
)

func pick[T any](g *generator, items ...T) T { return items[g.IntN(len(items))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func constant(c class, n int64) operand { return operand{class: c, bits: uint64(n)} }

// number favours the values at which encodings and algebraic rules change.
func (g *generator) number(c class) operand {
	if c.isFloat() {
		x := pick(g, 0, 1, float64(g.IntN(32))/8, float64(g.IntN(1000)), g.NormFloat64(), math.Ldexp(g.Float64(), g.IntN(70)),
			math.Ldexp(1, g.IntN(70)-5), pick(g, math.Inf(1), math.NaN(), 1e-40, 1e-310, 0.1))
		return operand{class: c, bits: floatBits(c, x*pick(g, 1.0, 1, -1))}
	}
	power := uint64(1) << g.IntN(c.width())
	n := pick(g, 0, 1, g.Uint64N(8), g.Uint64N(300), g.Uint64N(5000)<<pick(g, 0, 12), power, power-1, power+1,
		bits.RotateLeft64(power-1, g.IntN(64)), g.Uint64N(256)*pick[uint64](g, 0x0101010101010101, 0x100000001, power),
		g.Uint64(), g.Uint64()>>g.IntN(64), pick[uint64](g, 0xff, 0xffff, 0xffffffff, 0x7fffffff))
	return constant(c, signed(c.width(), pick(g, n, n, -n, ^n)))
}

func (g *generator) anyClass() class { return pick[class](g, 'w', 'w', 'l', 'l', 's', 'd') }

func (g *generator) leaf(c class) operand {
	if recent := g.recent[c]; len(recent) > 0 && g.oneIn(4) {
		return pick(g, recent...)
	}
	if g.oneIn(8) {
		return g.number(c)
	}
	if c == 'w' && g.oneIn(8) {
		return operand{class: 'w', temp: g.variable('l').temp}
	}
	return g.variable(c)
}

// second returns an operand that is often a constant.
func (g *generator) second(c class, depth int) operand {
	if g.oneIn(2) {
		return g.number(c)
	}
	return g.expr(c, depth)
}

func (g *generator) expr(c class, depth int) operand {
	if depth <= 0 || g.oneIn(5) {
		return g.leaf(c)
	}
	x := g.integerExpr
	if c.isFloat() {
		x = g.floatExpr
	}
	result := x(c, depth-1)
	g.recent[c] = append(g.recent[c], result)
	return result
}

func (g *generator) integerExpr(c class, depth int) operand {
	float := pick[class](g, 's', 'd')
	switch g.IntN(20) {
	case 0, 1, 2:
		return g.emit(c, pick(g, "shl", "shr", "sar"), g.expr(c, depth), pick(g, g.leaf('w'), constant('w', g.Int64N(70)), constant('w', g.Int64N(5))))
	case 3:
		return g.emit(c, pick(g, "div", "rem", "udiv", "urem"), g.expr(c, depth), g.divisor(g.second(c, depth)))
	case 4, 5:
		if c == 'l' && !g.oneIn(3) {
			return g.emit(c, pick(g, "extsw", "extuw"), g.expr('w', depth))
		}
		return g.emit(c, pick(g, "extsb", "extub", "extsh", "extuh"), g.expr('w', depth))
	case 6:
		return g.comparison(c, depth)
	case 7, 8:
		op := pick(g, "loadsb", "loadub", "loadsh", "loaduh", "loadsw", "loaduw", "load"+string(c), "load"+string(c))
		return g.emit(c, op, g.address(widths[op[len(op)-1]]/8, depth))
	case 9:
		if limit := math.Ldexp(1, c.width()); g.oneIn(2) {
			return g.emit(c, string(float)+"toui", g.between(g.expr(float, depth), -1, limit))
		}
		limit := math.Ldexp(1, c.width()-1)
		return g.emit(c, string(float)+"tosi", g.between(g.expr(float, depth), -limit, limit))
	case 10:
		return g.bitsOf(g.expr(map[class]class{'w': 's', 'l': 'd'}[c], depth))
	case 11:
		return g.idiom(c, g.expr(c, depth))
	}
	x, y := g.expr(c, depth), g.second(c, depth)
	if g.oneIn(4) {
		x, y = y, x
	}
	return g.emit(c, pick(g, "add", "add", "sub", "sub", "mul", "and", "or", "xor"), x, y)
}

// idiom returns one of the expressions that targets have an instruction for.
func (g *generator) idiom(c class, x operand) operand {
	count := g.Int64N(int64(c.width()))
	switch g.IntN(5) {
	case 0:
		return g.emit(c, "neg", x)
	case 1:
		return g.emit(c, "xor", x, constant(c, -1))
	case 2:
		return g.emit(c, "add", x, constant(c, 1))
	case 3:
		return g.emit(c, "and", g.emit(c, pick(g, "shr", "sar"), x, constant('w', count)), constant(c, 1<<g.IntN(c.width())-1))
	}
	return g.emit(c, "or", g.emit(c, "shl", x, constant('w', count)), g.emit(c, "shr", x, constant('w', int64(c.width())-count)))
}

func (g *generator) floatExpr(c class, depth int) operand {
	from := pick[class](g, 'w', 'l')
	switch g.IntN(12) {
	case 0, 1, 2:
		return g.emit(c, pick(g, "s", "u")+string(from)+"tof", g.expr(from, depth))
	case 3:
		if c == 's' {
			return g.emit(c, "truncd", g.expr('d', depth))
		}
		return g.emit(c, "exts", g.expr('s', depth))
	case 4:
		return g.emit(c, "cast", g.expr(c.integer(), depth))
	case 5:
		return g.emit(c, "load"+string(c), g.address(c.width()/8, depth))
	case 6:
		return g.emit(c, "neg", g.expr(c, depth))
	}
	return g.emit(c, pick(g, "add", "sub", "mul", "div"), g.expr(c, depth), g.second(c, depth))
}

func (g *generator) comparison(result class, depth int) operand {
	c, cond := g.anyClass(), pick(g, "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
	x, y := g.expr(c, depth), g.second(c, depth)
	switch {
	case c.isFloat():
		cond = pick(g, "eq", "ne", "lt", "le", "gt", "ge", "o", "uo")
	case g.oneIn(4):
		y = constant(c, 0)
	case g.oneIn(4): // random numbers are seldom close
		y = g.emit(c, pick(g, "add", "xor"), x, g.emit(c, "and", y, constant(c, pick[int64](g, 1, 1<<31, 1<<32|1))))
	case g.oneIn(4):
		x, y = g.emit(c, "and", x, pick(g, y, constant(c, 1<<g.IntN(c.width())))), constant(c, 0)
	}
	return g.emit(result, fmt.Sprintf("c%s%c", cond, c), x, y)
}

// divisor moves 0 and -1 up by two.
func (g *generator) divisor(y operand) operand {
	c := y.class
	undefined := g.emit(c, "cule"+string(c), g.emit(c, "add", y, constant(c, 1)), constant(c, 1))
	return g.emit(c, "add", y, g.emit(c, "add", undefined, undefined))
}

// bitsIf returns the bits of a float if the flag is 1, and else zero.
func (g *generator) bitsIf(flag, x operand) operand {
	return g.emit(flag.class, "and", g.emit(flag.class, "cast", x), g.emit(flag.class, "neg", flag))
}

// bitsOf returns a value as an integer, which is zero for a NaN.
func (g *generator) bitsOf(x operand) operand {
	if !x.class.isFloat() {
		return x
	}
	return g.bitsIf(g.emit(x.class.integer(), "co"+string(x.class), x, x), x)
}

// between returns x if it is strictly between the limits, and else zero.
func (g *generator) between(x operand, low, high float64) operand {
	c, integer := x.class, x.class.integer()
	above := g.emit(integer, "cgt"+string(c), x, operand{class: c, bits: floatBits(c, low)})
	below := g.emit(integer, "clt"+string(c), x, operand{class: c, bits: floatBits(c, high)})
	return g.emit(c, "cast", g.bitsIf(g.emit(integer, "and", above, below), x))
}

// region is memory whose bytes are all defined. A small one has only constant addresses, so that it can leave memory.
type region struct {
	base         operand
	offset, size int64
}

const (
	regionSize = 512
	smallSize  = 16
)

func (g *generator) at(r region, offset int64) operand {
	return g.emit('p', "add", r.base, constant('p', r.offset+offset))
}

// address returns the address of so many bytes. It is not always aligned.
func (g *generator) address(size, depth int) operand {
	r := pick(g, g.regions...)
	offset := g.Int64N(min(r.size, regionSize/2) - int64(size) + 1)
	if !g.oneIn(8) {
		offset &^= int64(size - 1)
	}
	if r.size == smallSize || g.oneIn(2) {
		return g.at(r, offset)
	}
	// The index is from -16 to 15, or from 0 to 31, in units of up to 8 bytes.
	base, index, extension := r.base, g.emit('w', "and", g.expr('w', depth), constant('w', 31)), pick(g, "extsw", "extuw")
	if g.oneIn(2) {
		base, index, extension = g.at(r, 128), g.emit('w', "sub", index, constant('w', 16)), "extsw"
	} else if r.offset != 0 {
		base = g.at(r, 0)
	}
	scaled := g.emit('p', "mul", g.emit('p', extension, index), constant('p', pick(g, int64(size), int64(size), 1<<g.IntN(4))))
	return g.emit('p', "add", g.emit('p', "add", base, scaled), constant('p', pick(g, 0, offset)))
}
