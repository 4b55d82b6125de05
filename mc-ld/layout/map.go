package layout

import (
	"encoding/hex"
	"fmt"
	"io"
	"math/bits"
	"strings"

	"mc/lib/diag"
	"mc/mc-ld/script"
)

// MapWriter writes the lines of a link map in GNU ld's columns, which size tools parse.
type MapWriter struct {
	io.Writer
	Is64 bool
	line []byte
}

const nameColumn = 16

func (w *MapWriter) pad(column int) {
	const spaces = "                                "
	for len(w.line) < column {
		w.line = append(w.line, spaces[:min(len(spaces), column-len(w.line))]...)
	}
}

func (w *MapWriter) hex(n uint64, digits int) {
	w.line = append(w.line, "0x"...)
	for shift := max(4*digits, (bits.Len64(n)+3)&^3) - 4; shift >= 0; shift -= 4 {
		w.line = append(w.line, "0123456789abcdef"[n>>shift&15])
	}
}

func (w *MapWriter) address(n uint64) {
	if w.Is64 {
		w.hex(n, 16)
	} else {
		w.hex(uint64(uint32(n)), 8)
	}
}

func (w *MapWriter) end(text string) {
	w.line = append(append(w.line, text...), '\n')
	_, _ = w.Write(w.line) // the caller's writer remembers a failure
	w.line = w.line[:0]
}

// Extent writes a line that gives a name, indented or not, an address, a size and then any text.
func (w *MapWriter) Extent(indent int, name string, addr, size uint64, text string) {
	w.pad(indent)
	if w.line = append(w.line, name...); len(w.line) >= nameColumn-1 {
		w.end("")
	}
	w.pad(nameColumn)
	w.address(addr)
	width := len("0x0")
	for n := size; n >= 16; n >>= 4 {
		width++
	}
	w.pad(len(w.line) + max(1, 11-width))
	w.hex(size, 1)
	if text != "" || indent > 0 {
		w.line = append(w.line, ' ')
	}
	w.end(text)
}

// Symbol writes a line for a symbol under its input section.
func (w *MapWriter) Symbol(addr uint64, name string) { w.valued(addr, 16, name) }

func (w *MapWriter) valued(addr uint64, gap int, text string) {
	w.pad(nameColumn)
	w.address(addr)
	w.pad(len(w.line) + gap)
	w.end(text)
}

// WriteRegions writes the table of memory regions.
func (l *Layout) WriteRegions(w *MapWriter) {
	w.end("Name             Origin             Length             Attributes")
	row := func(name string, origin, length uint64, attributes string) {
		w.line = fmt.Appendf(w.line, "%-16s ", name)
		start := len(w.line)
		w.address(origin)
		w.pad(start + 19)
		w.address(length)
		if attributes != "" {
			w.pad(start + 38)
		}
		w.end(attributes)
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

// WriteMap writes each statement of the scripts with what came of it. It calls member for the lines of an input section.
func (l *Layout) WriteMap(w *MapWriter, member func(SectionID)) {
	for at := l.steps.next; at != &l.steps; at = at.next {
		s := at.section
		switch {
		case s == nil:
			l.mapAssignment(w, &at.statement)
			continue
		case s.disabled && s.Name != script.Discard:
			continue
		}
		w.end("")
		if !s.counts {
			w.end(s.Name)
		} else if s.Load != s.Addr && !l.relocatable {
			load := MapWriter{Is64: w.Is64}
			load.address(s.Load)
			w.Extent(0, s.Name, s.Addr, s.Size, "load address "+string(load.line))
		} else {
			w.Extent(0, s.Name, s.Addr, s.Size, "")
		}
		l.mapBody(w, s, member)
	}
}

func (l *Layout) mapBody(w *MapWriter, s *section, member func(SectionID)) {
	fill := l.sectionFill(s)
	gap := func(start, end uint64) {
		if end > start {
			w.Extent(1, "*fill*", start, end-start, hex.EncodeToString(fill))
		}
	}
	for i := range s.body {
		st := &s.body[i]
		switch desc := st.Statement.(type) {
		case *script.InputSections:
			if desc != nil && desc.At.Source != nil {
				w.end(" " + sourceText(desc.At))
			}
			end := st.start
			for _, id := range l.groups[st.index].members {
				in := &l.inputs[id]
				gap(end, in.Addr)
				member(id)
				end = in.Addr + in.Size
			}
		case *script.Data:
			w.Extent(0, "", st.start, st.end-st.start, sourceText(desc.At))
		case *script.Fill:
			fill = fillBytes(desc, st.value)
			w.end(" FILL mask 0x" + hex.EncodeToString(fill))
		default:
			l.mapAssignment(w, st)
			gap(st.start, st.end)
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
		width := len(w.line)
		w.line = append(w.line[:nameColumn], "[!provide]"...)
		w.pad(width + gap)
		w.end(assignmentText(a))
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
