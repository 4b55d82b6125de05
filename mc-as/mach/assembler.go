package mach

import (
	"encoding/binary"
	"errors"
	"slices"

	"mc/lib/mem"
	"mc/mc-as/arena"
)

// Label is a place in a function's code. Block b has the label b.
type Label int32

// Always is the code of a jump that has no condition.
const Always = ^uint32(0)

// errTooLarge reports a function that its own jumps cannot cross.
var errTooLarge = errors.New("its code is too large for the target's longest jump")

// gap is a jump or padding. Its size depends on where everything ends up, so it is left out of the text until then.
type gap struct {
	at    int32 // in the text without gaps
	to    Label // negative for padding
	code  uint32
	size  int32
	shift int32 // the size of this gap and all before it
}

// mark is a place in the text without gaps, and the number of gaps before it.
type mark struct{ at, gaps int32 }

type marked[T any] struct {
	mark
	item T
}

// assembler collects code, and gives each jump the shortest form that reaches.
type assembler struct {
	Text []byte

	gaps   []gap
	labels []mark
	relocs []marked[Reloc]
	lines  []marked[LineAt]
	cfi    []marked[CFIAt]
	data   []mark
}

func (a *assembler) reset(labels int) {
	*a = assembler{a.Text[:0], a.gaps[:0], arena.Resize(a.labels, labels), a.relocs[:0], a.lines[:0], a.cfi[:0], a.data[:0]}
}

func (a *assembler) here() mark { return mark{int32(len(a.Text)), int32(len(a.gaps))} }

// Bytes appends bytes.
func (a *assembler) Bytes(b ...byte) { a.Text = append(a.Text, b...) }

// Word appends four bytes.
func (a *assembler) Word(w uint32) { a.Text = binary.LittleEndian.AppendUint32(a.Text, w) }

// Literal appends four bytes that are not an instruction.
func (a *assembler) Literal(w uint32) {
	a.data = append(a.data, a.here())
	a.Word(w)
}

// Reloc relocates what is appended next.
func (a *assembler) Reloc(kind uint32, symbol int32, addend int64) {
	a.relocs = mem.Append(a.relocs, marked[Reloc]{a.here(), Reloc{Type: kind, Symbol: symbol, Addend: addend}})
}

// CFI records a change to the frame that the code so far has made.
func (a *assembler) CFI(kind CFIKind, reg uint8, value int64) {
	a.cfi = append(a.cfi, marked[CFIAt]{a.here(), CFIAt{Kind: kind, Reg: reg, Value: int32(value)}})
}

// NewLabel returns a label that is not yet bound.
func (a *assembler) NewLabel() Label {
	a.labels = mem.Append(a.labels, mark{})
	return Label(len(a.labels) - 1)
}

// Bind puts a label at the end of the code so far.
func (a *assembler) Bind(l Label) Label {
	a.labels[l] = a.here()
	return l
}

// JumpIf appends a jump, which Target.PutJump encodes later.
func (a *assembler) JumpIf(code uint32, to Label) {
	a.gaps = mem.Append(a.gaps, gap{at: int32(len(a.Text)), to: to, code: code})
}

func (a *assembler) alignLoop() { a.JumpIf(0, -1) }

func (a *assembler) offset(m mark) int32 {
	if m.gaps == 0 {
		return m.at
	}
	return m.at + a.gaps[m.gaps-1].shift
}

func (a *assembler) offsetOf(l Label) int32 { return a.offset(a.labels[l]) }

// put appends a gap's code, given where it starts.
func (a *assembler) put(target Target, text []byte, i int, start int32, slack int64) []byte {
	g := &a.gaps[i]
	if g.to < 0 {
		return target.PadLoop(text, int(start))
	}
	distance := int64(a.offsetOf(g.to) - a.offset(mark{g.at, int32(i)}))
	return target.PutJump(text, g.code, int(g.size), distance*slack)
}

// patientRounds is how many rounds of relax take distances as they are. Jumps only grow, but each may push another
// out of range, so later rounds exaggerate distances to make an end of it.
const patientRounds = 6

// relax grows jumps until all reach. Each round judges them by the offsets of the round before.
func (a *assembler) relax(target Target) {
	var room [64]byte
	for round, grown := 0, true; grown; round++ {
		grown = false
		for i := range a.gaps {
			if g := &a.gaps[i]; g.to >= 0 {
				size := int32(len(a.put(target, room[:0], i, 0, int64(1+max(round-patientRounds, 0)))))
				grown, g.size = grown || size > g.size, max(size, g.size)
			}
		}
		shift := int32(0)
		for i := range a.gaps {
			g := &a.gaps[i]
			if g.to < 0 {
				g.size = int32(len(a.put(target, room[:0], i, g.at+shift, 1)))
			}
			shift += g.size
			g.shift = shift
		}
	}
}

func (a *assembler) finish(target Target, code *Code) error {
	a.relax(target)
	code.Text = make([]byte, 0, a.offset(a.here()))
	from := int32(0)
	for i, g := range a.gaps {
		code.Text = append(code.Text, a.Text[from:g.at]...)
		if code.Text, from = a.put(target, code.Text, i, int32(len(code.Text)), 1), g.at; len(code.Text) != int(g.at+g.shift) {
			return errTooLarge
		}
	}
	code.Text = append(code.Text, a.Text[from:]...)
	code.Relocs = settle(a, a.relocs, func(r *Reloc) *int32 { return &r.Offset })
	code.Lines = settle(a, a.lines, func(l *LineAt) *int32 { return &l.Offset })
	code.CFI = settle(a, a.cfi, func(c *CFIAt) *int32 { return &c.Offset })
	code.Data = slices.Grow(code.Data, len(a.data))
	for _, m := range a.data {
		code.Data = append(code.Data, a.offset(m))
	}
	return nil
}

func settle[T any](a *assembler, list []marked[T], offset func(*T) *int32) []T {
	items := make([]T, len(list))
	for i := range list {
		items[i] = list[i].item
		*offset(&items[i]) = a.offset(list[i].mark)
	}
	return items
}
