package text

import (
	"math/bits"
	"strconv"
)

// line is output being built. The long tables use it in place of package fmt, which is several times slower.
type line []byte

const spaces = "                                                                "

const hexDigits = "0123456789abcdef"

func (b line) str(s string) line { return append(b, s...) }

func (b line) pad(n int) line { return append(b, spaces[:max(n, 0)]...) }

// left is %-*s, and right is %*s.
func (b line) left(s string, width int) line  { return b.str(s).pad(width - len(s)) }
func (b line) right(s string, width int) line { return b.pad(width - len(s)).str(s) }

// hex is %0*x.
func (b line) hex(n uint64, width int) line {
	var digits [16]byte
	start := 16 - max(width, (bits.Len64(n)+3)/4, 1)
	for i := 15; i >= start; i-- {
		digits[i], n = hexDigits[n&15], n>>4
	}
	return append(b, digits[start:]...)
}

// dec is %*d.
func (b line) dec(n uint64, width int) line {
	var buffer [20]byte
	digits := strconv.AppendUint(buffer[:0], n, 10)
	return append(b.pad(width-len(digits)), digits...)
}

// cut is %.*s.
func cut(s string, width int) string { return s[:min(len(s), width)] }

// plural returns a count with the right form of its noun.
func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

func entries(n int) string { return plural(n, "entry", "entries") }
