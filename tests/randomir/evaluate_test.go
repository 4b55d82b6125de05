package randomir

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// machine interprets a program. An address is an index into memory, which is never reused.
type machine struct {
	memory    []byte
	addresses map[*data]uint64
}

func evaluate(p *program) uint64 {
	m := machine{addresses: map[*data]uint64{}}
	for _, d := range p.data {
		m.addresses[d] = m.allocate(uint64(d.zeros))
		for _, word := range d.words {
			m.memory = binary.LittleEndian.AppendUint64(m.memory, word)
		}
	}
	return m.call(p.root(), nil)
}

func (m *machine) allocate(size uint64) uint64 {
	start := (uint64(len(m.memory)) + 15) &^ 15
	m.memory = append(m.memory, make([]byte, start+size-uint64(len(m.memory)))...)
	return start
}

func cut(width int, x uint64) uint64   { return x << (64 - width) >> (64 - width) }
func signed(width int, x uint64) int64 { return int64(x) << (64 - width) >> (64 - width) }

func (m *machine) call(f *function, args []uint64) uint64 {
	mark := len(m.memory)
	defer func() { m.memory = m.memory[:mark] }()
	temps := make([]uint64, f.temps+1)
	for i, param := range f.params[:f.fixed] {
		temps[param.temp] = args[i]
	}
	args = args[f.fixed:]
	value := func(o operand) uint64 {
		switch {
		case o.temp != 0:
			return cut(o.class.width(), temps[o.temp])
		case o.data != nil:
			return m.addresses[o.data]
		}
		return cut(o.class.width(), o.bits)
	}
	for b, from := f.blocks[0], (*block)(nil); ; {
		for _, in := range b.instrs {
			var x []uint64
			for _, arg := range in.args {
				x = append(x, value(arg))
			}
			switch result := &temps[in.result.temp]; in.op {
			case "phi": // its arguments are never phis, so it need not wait for the others
				*result = x[slices.Index(in.from, from)]
			case "call":
				*result = m.call(in.args[0].fn, x[2:])
			case "vastart":
			case "vaarg":
				*result, args = args[0], args[1:]
			default:
				*result = m.execute(&in, append(x, 0))
			}
		}
		switch from = b; {
		case len(b.succs) == 0:
			return value(b.value)
		case len(b.succs) == 2 && uint32(value(b.value)) == 0:
			b = b.succs[1]
		default:
			b = b.succs[0]
		}
	}
}

var widths = map[byte]int{'b': 8, 'h': 16, 'w': 32, 's': 32, 'l': 64, 'd': 64}

func (m *machine) execute(in *instr, x []uint64) uint64 {
	op, to, from := in.op, in.result.class, in.args[0].class
	last := op[len(op)-1]
	// extend applies an ending such as "sb".
	extend := func(n uint64) uint64 {
		if op[len(op)-2] == 's' {
			return uint64(signed(widths[last], n))
		}
		return cut(widths[last], n)
	}
	switch {
	case op == "copy" || op == "cast":
		return x[0]
	case op == "exts" || op == "truncd":
		return floatBits(to, floatOf(from, x[0]))
	case op == "blit":
		copy(m.memory[x[1]:x[1]+x[2]], m.memory[x[0]:])
		return 0
	case strings.HasPrefix(op, "alloc"):
		return m.allocate(x[0])
	case strings.HasPrefix(op, "store"):
		copy(m.memory[x[1]:], binary.LittleEndian.AppendUint64(nil, x[0])[:widths[last]/8])
		return 0
	case strings.HasPrefix(op, "load"):
		var word [8]byte
		copy(word[:], m.memory[x[0]:])
		return extend(binary.LittleEndian.Uint64(word[:]))
	case strings.HasPrefix(op, "ext"):
		return extend(x[0])
	case strings.HasSuffix(op, "tosi"):
		return uint64(int64(floatOf(from, x[0])))
	case strings.HasSuffix(op, "toui"):
		return uint64(floatOf(from, x[0]))
	case strings.HasSuffix(op, "tof") && op[0] == 's':
		return toFloat(to, signed(from.width(), x[0]))
	case strings.HasSuffix(op, "tof"):
		return toFloat(to, x[0])
	case op[0] == 'c' && holds(op[1:len(op)-1], from, x[0], x[1]):
		return 1
	case op[0] == 'c':
		return 0
	case to.isFloat():
		// A double has more than twice a single's precision, so rounding through one changes nothing.
		return floatBits(to, floatArithmetic(op, floatOf(to, x[0]), floatOf(to, x[1])))
	}
	return arithmetic(op, to.width(), x[0], x[1])
}

func floatOf(c class, bits uint64) float64 {
	if c == 's' {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func floatBits(c class, x float64) uint64 {
	if c == 's' {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func toFloat[N int64 | uint64](c class, n N) uint64 {
	if c == 's' {
		return uint64(math.Float32bits(float32(n)))
	}
	return math.Float64bits(float64(n))
}

func holds(cond string, c class, x, y uint64) bool {
	less, equal, greater := x < y, x == y, x > y
	if c.isFloat() {
		less, equal, greater = floatOf(c, x) < floatOf(c, y), floatOf(c, x) == floatOf(c, y), floatOf(c, x) > floatOf(c, y)
	} else if cond[0] == 's' {
		less, greater = signed(c.width(), x) < signed(c.width(), y), signed(c.width(), x) > signed(c.width(), y)
	}
	switch cond[max(len(cond)-2, 0):] {
	case "eq":
		return equal
	case "ne":
		return !equal
	case "lt":
		return less
	case "le":
		return less || equal
	case "gt":
		return greater
	case "ge":
		return greater || equal
	}
	return (less || equal || greater) == (cond == "o")
}

func floatArithmetic(op string, x, y float64) float64 {
	return map[string]float64{"add": x + y, "sub": x - y, "mul": x * y, "div": x / y, "neg": -x}[op]
}

func arithmetic(op string, width int, x, y uint64) uint64 {
	switch count := y % uint64(width); op {
	case "add":
		return x + y
	case "sub":
		return x - y
	case "neg":
		return -x
	case "mul":
		return x * y
	case "and":
		return x & y
	case "or":
		return x | y
	case "xor":
		return x ^ y
	case "shl":
		return x << count
	case "shr":
		return x >> count
	case "sar":
		return uint64(signed(width, x) >> count)
	case "udiv":
		return x / y
	case "urem":
		return x % y
	case "div":
		return uint64(signed(width, x) / signed(width, y))
	case "rem":
		return uint64(signed(width, x) % signed(width, y))
	}
	panic("no such operation: " + op)
}
