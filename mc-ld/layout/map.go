package layout

import (
	"encoding/hex"
	"fmt"
	"math/bits"
	"strings"

	"mc/lib/diag"
	"mc/mc-ld/script"
)

// MapWriter appends the lines of a link map to a text, in GNU ld's columns, which size tools parse.
type MapWriter struct {
	Text  []byte
	is64  bool
	start int // of the last line
}

// NewMapWriter returns a writer that adds to text, which is empty or ends a line.
func NewMapWriter(text []byte, is64 bool) *MapWriter { return &MapWriter{text, is64, len(text)} }

const nameColumn = 16

func (w *MapWriter) column() int { return len(w.Text) - w.start }

func (w *MapWriter) pad(column int) {
	const spaces = "                                "
	for w.column() < column {
		w.Text = append(w.Text, spaces[:min(len(spaces), column-w.column())]...)
	}
}

func (w *MapWriter) hex(n uint64, digits int) {
	text := append(w.Text, "0x"...)
	for shift := max(4*digits, (bits.Len64(n)+3)&^3) - 4; shift >= 0; shift -= 4 {
		text = append(text, "0123456789abcdef"[n>>shift&15])
	}
	w.Text = text
}

func (w *MapWriter) address(n uint64) {
	if w.is64 {
		w.hex(n, 16)
	} else {
		w.hex(uint64(uint32(n)), 8)
	}
}

// Line ends a line with text.
func (w *MapWriter) Line(text string) {
	w.Text = append(append(w.Text, text...), '\n')
	w.start = len(w.Text)
}

// Extent writes a line that gives a name, indented or not, an address, a size and then any text.
func (w *MapWriter) Extent(indent int, name string, addr, size uint64, text string) {
	w.pad(indent)
	if w.Text = append(w.Text, name...); w.column() >= nameColumn-1 {
		w.Line("")
	}
	w.pad(nameColumn)
	w.address(addr)
	width := len("0x0")
	for n := size; n >= 16; n >>= 4 {
		width++
	}
	w.pad(w.column() + max(1, 11-width))
	w.hex(size, 1)
	if text != "" || indent > 0 {
		w.Text = append(w.Text, ' ')
	}
	w.Line(text)
}

// Gap writes a line for the space between two addresses, if there is any.
func (w *MapWriter) Gap(start, end uint64, fill string) {
	if end > start {
		w.Extent(1, "*fill*", start, end-start, fill)
	}
}

// Symbol writes a line for a symbol under its input section.
func (w *MapWriter) Symbol(addr uint64, name string) { w.valued(addr, 16, name) }

func (w *MapWriter) valued(addr uint64, gap int, text string) {
	w.pad(nameColumn)
	w.address(addr)
	w.pad(w.column() + gap)
	w.Line(text)
}

// WriteRegions writes the table of memory regions.
func (l *Layout) WriteRegions(w *MapWriter) {
	w.Line("Name             Origin             Length             Attributes")
	row := func(name string, origin, length uint64, attributes string) {
		w.Text = fmt.Appendf(w.Text, "%-16s ", name)
		start := w.column()
		w.address(origin)
		w.pad(start + 19)
		w.address(length)
		if attributes != "" {
			w.pad(start + 38)
		}
		w.Line(attributes)
	}
	letters := func(set script.Attributes) (text string) {
		for i, a := range [...]script.Attributes{script.Allocated, script.Executable, script.ReadOnly, script.Writable, script.Initialized} {
			if set&a != 0 {
				text += "axrwl"[i : i+1]
			}
		}
		return text
	}
	for _, r := range l.regions {
		attributes := letters(r.desc.Accept)
		if r.desc.Reject != 0 {
			attributes += "!" + letters(r.desc.Reject)
		}
		row(r.desc.Name.Text, r.origin, r.length, attributes)
	}
	row("*default*", 0, ^uint64(0), "")
}

// MapMember stands for the lines of an input section, and of the Gap before it, which starts at an address.
type MapMember func(id SectionID, gap uint64, fill string)

// WriteMap writes each statement of the scripts with what came of it.
func (l *Layout) WriteMap(w *MapWriter, member MapMember) {
	for at := l.steps.next; at != &l.steps; at = at.next {
		s := at.section
		switch {
		case s == nil:
			l.mapAssignment(w, &at.statement)
			continue
		case s.disabled && s.Name != script.Discard:
			continue
		}
		w.Line("")
		if !s.counts {
			w.Line(s.Name)
		} else if s.Load != s.Addr && !l.relocatable {
			load := NewMapWriter(nil, w.is64)
			load.address(s.Load)
			w.Extent(0, s.Name, s.Addr, s.Size, "load address "+string(load.Text))
		} else {
			w.Extent(0, s.Name, s.Addr, s.Size, "")
		}
		l.mapBody(w, s, member)
	}
}

func (l *Layout) mapBody(w *MapWriter, s *section, member MapMember) {
	fill := hex.EncodeToString(l.sectionFill(s))
	for i := range s.body {
		st := &s.body[i]
		switch desc := st.Statement.(type) {
		case *script.InputSections:
			if desc != nil && desc.At.Source != nil {
				w.Line(" " + sourceText(desc.At))
			}
			end := st.start
			for _, id := range l.groups[st.index].members {
				member(id, end, fill)
				end = l.inputs[id].Addr + l.inputs[id].Size
			}
		case *script.Data:
			w.Extent(0, "", st.start, st.end-st.start, sourceText(desc.At))
		case *script.Fill:
			fill = hex.EncodeToString(fillBytes(desc, st.value))
			w.Line(" FILL mask 0x" + fill)
		default:
			l.mapAssignment(w, st)
			w.Gap(st.start, st.end, fill)
		}
	}
}

func (l *Layout) mapAssignment(w *MapWriter, st *statement) {
	const gap = 24
	a, ok := st.Statement.(*script.Assignment)
	switch {
	case !ok:
	case st.index >= 0 && !l.Symbols[st.index].Enabled:
		w.pad(nameColumn)
		w.address(0)
		width := w.column()
		w.Text = append(w.Text[:w.start+nameColumn], "[!provide]"...)
		w.pad(width + gap)
		w.Line(assignmentText(a))
	default:
		w.valued(st.value, gap, assignmentText(a))
	}
}

func assignmentText(a *script.Assignment) string {
	if text := sourceText(a.At); strings.Contains(text, "=") {
		return text
	}
	return "PROVIDE (" + a.Name + ")" // made by OVERLAY
}

// sourceText returns a statement as its script has it, on one line.
func sourceText(at diag.Span) string {
	return strings.Join(strings.Fields(at.Source.Text[at.Start:at.End]), " ")
}
