package lower

import (
	"math"
	"slices"
	"strconv"

	"mc/mc-lower/types"
)

// class is an IR class, by its letter.
type class byte

const (
	word   class = 'w'
	long   class = 'l'
	single class = 's'
	double class = 'd'
)

type valueKind uint8

const (
	none      valueKind = iota
	immediate           // number
	floating            // the bits of a float64 in number
	temporary           // numbered; nothing changes it while it is in use
	variable            // name, with number after it if that is not zero
	symbol              // name
	numbered            // a local symbol: name and number
)

// value is an operand.
type value struct {
	kind   valueKind
	class  class
	number int64
	name   string
}

func constant(n int64) value { return value{kind: immediate, number: n} }

func (v value) appendTo(b []byte) []byte {
	switch v.kind {
	case floating:
		f := math.Float64frombits(uint64(v.number))
		switch {
		case !math.IsInf(f, 0) && !math.IsNaN(f):
			return strconv.AppendFloat(append(b, byte(v.class), '_'), f, 'g', -1, 64)
		case v.class == single: // an integer gives the bits
			v.number = int64(math.Float32bits(float32(f)))
		}
	case temporary:
		b = append(b, '%', '.')
	case variable:
		b = append(append(b, '%'), v.name...)
		if v.number == 0 {
			return b
		}
		b = append(b, '.')
	case symbol:
		return append(append(b, '$'), v.name...)
	case numbered:
		b = append(append(b, '$'), v.name...)
	}
	return strconv.AppendInt(b, v.number, 10)
}

// label names a block by its purpose, and by the number of the construct that it belongs to.
type label struct {
	name   string
	number int
}

func (l label) appendTo(b []byte) []byte {
	return strconv.AppendInt(append(append(append(b, '@'), l.name...), '.'), int64(l.number), 10)
}

// emitter writes the instructions of one function.
type emitter struct {
	text   []byte
	open   bool // control can reach the end of text
	temps  int64
	labels int

	// The last instruction that defined a temporary, so that a variable can take its place.
	last               value
	lastStart, lastEnd int
}

func (e *emitter) newTemp(c class) value {
	e.temps++
	return value{kind: temporary, class: c, number: e.temps}
}

// construct returns a number for the labels of an if, a loop or the like.
func (e *emitter) construct() int {
	e.labels++
	return e.labels
}

func (e *emitter) put(s string) { e.text = append(e.text, s...) }

func (e *emitter) putValue(v value) { e.text = v.appendTo(e.text) }

// start begins an instruction, in a block of its own if none is open.
func (e *emitter) start() {
	if !e.open {
		e.block(label{"dead", e.construct()})
	}
	e.lastStart = len(e.text)
	e.text = append(e.text, '\t')
}

// startDefinition begins "to =", for the caller to go on with the class.
func (e *emitter) startDefinition(to value) {
	e.start()
	e.text = append(to.appendTo(e.text), ' ', '=')
}

// finish ends an instruction that defines a value, or the zero value.
func (e *emitter) finish(defined value) {
	e.text = append(e.text, '\n')
	e.last, e.lastEnd = defined, len(e.text)
}

func (e *emitter) operands(name string, operands []value) {
	e.put(name)
	for i, v := range operands {
		if i > 0 {
			e.text = append(e.text, ',')
		}
		e.text = v.appendTo(append(e.text, ' '))
	}
}

// op emits an instruction, and returns its result.
func (e *emitter) op(c class, name string, operands ...value) value {
	result := e.newTemp(c)
	e.opTo(result, name, operands...)
	e.last = result
	return result
}

func (e *emitter) opTo(to value, name string, operands ...value) {
	e.startDefinition(to)
	e.text = append(e.text, byte(to.class), ' ')
	e.operands(name, operands)
	e.finish(value{})
}

// do emits an instruction that has no result.
func (e *emitter) do(name string, operands ...value) {
	e.start()
	e.operands(name, operands)
	e.finish(value{})
}

// set assigns to a variable. It takes the place of a temporary that the last instruction made for no other use.
func (e *emitter) set(to, v value) {
	if v != e.last || v.class != to.class || e.lastEnd != len(e.text) {
		e.opTo(to, "copy", v)
		return
	}
	var old, name [32]byte
	from := e.lastStart + 1
	e.text = slices.Replace(e.text, from, from+len(v.appendTo(old[:0])), to.appendTo(name[:0])...)
	e.last = value{}
}

// block starts a block, which the open one runs into.
func (e *emitter) block(l label) {
	e.text = append(l.appendTo(e.text), '\n')
	e.open = true
}

func (e *emitter) jump(to label) {
	if e.open {
		e.text = append(to.appendTo(append(e.text, "\tjmp "...)), '\n')
		e.open = false
	}
}

func (e *emitter) jumpIf(condition value, yes, no label) {
	e.start()
	e.put("jnz ")
	e.text = append(condition.appendTo(e.text), ',', ' ')
	e.text = append(yes.appendTo(e.text), ',', ' ')
	e.text = append(no.appendTo(e.text), '\n')
	e.open = false
}

// end emits ret or hlt, if control can get here.
func (e *emitter) end(name string, operands ...value) {
	if e.open {
		e.do(name, operands...)
		e.open = false
	}
}

// classOf returns the class of a scalar, or of an aggregate's address.
func (u *Unit) classOf(t *types.Type) class {
	switch {
	case t.IsAggregate():
		return u.pointer
	case t.Kind == types.Float && t.Size == 4:
		return single
	case t.Kind == types.Float:
		return double
	case t.Size == 8:
		return long
	}
	return word
}

// storageOf returns the letter of a scalar in memory.
func (u *Unit) storageOf(t *types.Type) byte {
	switch t.Size {
	case 1:
		return 'b'
	case 2:
		return 'h'
	}
	return byte(u.classOf(t))
}

// Instructions by the letter of what they move, and by whether that is signed.
var (
	loads      = [128][2]string{'b': {"loadub", "loadsb"}, 'h': {"loaduh", "loadsh"}, 'w': {"loadw", "loadw"}, 'l': {"loadl", "loadl"}, 's': {1: "loads"}, 'd': {1: "loadd"}}
	extensions = [128][2]string{'b': {"extub", "extsb"}, 'h': {"extuh", "extsh"}, 'w': {"extuw", "extsw"}}
	stores     = [128]string{'b': "storeb", 'h': "storeh", 'w': "storew", 'l': "storel", 's': "stores", 'd': "stored"}
)

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
