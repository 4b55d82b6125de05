package ir

import (
	"slices"
	"strings"

	"mc/lib/diag"
	"mc/lib/par"
	"mc/lib/target"
)

// Errorf returns an error that underlines the source from pos to the end of its line.
func (m *Module) Errorf(pos Pos, format string, args ...any) *diag.Error {
	return m.lineSpan(pos).Errorf(format, args...)
}

func (m *Module) lineSpan(pos Pos) diag.Span {
	if m.Source == nil {
		return diag.Span{}
	}
	line, _, _ := strings.Cut(m.Source.Text[min(int(pos), len(m.Source.Text)):], "\n")
	return diag.Span{Source: m.Source, Start: int(pos), End: int(pos) + len(strings.TrimRight(line, " \t\r"))}
}

// wordSpan returns the last place after pos, on its line, where a token is spelt as word, or else the rest of the line.
// Looking for it only once there is a fault spares every operand a position.
func (m *Module) wordSpan(pos Pos, word string) diag.Span {
	span := m.lineSpan(pos)
	if m.Source == nil {
		return span
	}
	s := scanner{source: m.Source, text: m.Source.Text[:span.End], end: span.Start}
	for s.next(); s.kind != tokEnd; s.next() {
		if s.text[s.start:s.end] == word {
			span.Start, span.End = s.start, s.end
		}
	}
	return span
}

// SectionTypes lists what a Linkage's SectionType may be.
var SectionTypes = []string{"progbits", "nobits", "note", "init_array", "fini_array", "preinit_array"}

// Verify checks that the module means something on the given architecture. An error is a *diag.Error.
func (m *Module) Verify(arch target.Arch) error {
	if _, err := m.Layouts(arch); err != nil {
		return err
	}
	symbols, err := m.verifyDecls()
	if err != nil {
		return err
	}
	for _, d := range m.Data {
		if err := m.verifyData(d, arch, symbols); err != nil {
			return err
		}
	}
	faults := make([]*diag.Error, len(m.Funcs))
	par.For(len(m.Funcs), func(i int) {
		v := verifier{module: m, fn: m.Funcs[i], arch: arch, symbols: symbols}
		faults[i] = v.function()
	})
	for _, fault := range faults {
		if fault != nil {
			return fault
		}
	}
	return nil
}

// verifyDecls checks every symbol's name and linkage, and returns the definitions by name.
func (m *Module) verifyDecls() (map[string]*Decl, *diag.Error) {
	symbols := make(map[string]*Decl, len(m.Data)+len(m.Funcs))
	var fault *diag.Error
	check := func(d *Decl, defines bool, problem string) {
		if fault != nil {
			return
		}
		if problem == "" {
			problem = d.problem()
		}
		at := func(d *Decl) diag.Span { return m.wordSpan(d.Pos, symbolText(d.Name)) }
		if other := symbols[d.Name]; other != nil && defines {
			if other.Pos > d.Pos {
				d, other = other, d
			}
			fault = at(d).Errorf("%s is defined twice", symbolText(d.Name))
			fault.Notes = []diag.Note{{Span: at(other), Message: "the other definition"}}
		} else if problem != "" {
			fault = at(d).Errorf("%s %s", symbolText(d.Name), problem)
		} else if defines {
			symbols[d.Name] = d
		}
	}
	unless := func(bad bool, problem string) string {
		if bad {
			return problem
		}
		return ""
	}
	for _, d := range m.Data {
		check(&d.Decl, true, unless(d.NoInline || d.Naked || d.HasStack, "is data, so it cannot be noinline, naked or stack"))
	}
	for _, f := range m.Funcs {
		check(&f.Decl, true, unless(f.Thread || f.Common, "is a function, so it cannot be thread or common"))
	}
	for i := range m.Decls {
		d := &m.Decls[i]
		allowed := Linkage{Export: d.Export, Weak: d.Weak, Hidden: d.Hidden, Thread: d.Thread}
		check(d, false, unless(d.Linkage != allowed, "is only declared, so it can only be weak, hidden or thread"))
	}
	return symbols, fault
}

const (
	badName  = "needs a name that is not empty and has no zero byte"
	badAlign = "needs an alignment that is a power of two, at most 65536"
)

func validName(name string) bool { return name != "" && !strings.Contains(name, "\x00") }

func (d *Decl) problem() string {
	switch {
	case !validName(d.Name):
		return badName
	case strings.Contains(d.Section, "\x00"):
		return "has a zero byte in its section's name"
	case !validAlign(d.Align):
		return badAlign
	case strings.Trim(d.SectionFlags, "awxeTRGMS") != "":
		return "has section flags other than a, w, x, e, T, R, G, M and S"
	case d.SectionType != "" && !slices.Contains(SectionTypes, d.SectionType):
		return "has a section type other than " + strings.Join(SectionTypes, ", ")
	case d.Common && (d.Weak || d.Comdat || d.Thread || d.Section != ""):
		return "is common, so it cannot be weak, comdat, thread or in a section"
	case uint64(d.Stack) > MaxSize:
		return "promises a stack size that is negative or over 1 GiB"
	}
	return ""
}

func (m *Module) verifyData(d *Data, arch target.Arch, symbols map[string]*Decl) *diag.Error {
	var size int64
	for i := range d.Items {
		item, problem := &d.Items[i], ""
		switch {
		case item.Kind > ZeroItem || item.Kind != ZeroItem && !item.Type.isStorable():
			problem = "has an item whose type is not b, h, w, l, s or d"
		case item.Kind == StringItem && item.Type != B:
			problem = "has a string whose type is not b"
		case uint64(item.Size()) > uint64(MaxData-size):
			problem = "has a negative size, or is 2 GiB or larger"
		case d.Common && !item.IsZero():
			problem = "is common, so it must be all zero"
		case item.Kind != AddressItem:
		case !validName(item.Text):
			problem = "holds a symbol that " + badName
		case item.Type.Size() < 4:
			problem = "holds an address in fewer than four bytes"
		case symbols[item.Text] != nil && symbols[item.Text].Thread:
			problem = "holds the address of thread-local data, which is not a constant"
		case arch.PtrSize() == 4 && item.Bits != int64(int32(item.Bits)) && item.Bits != int64(uint32(item.Bits)):
			problem = "holds an address whose offset does not fit in 32 bits"
		}
		if problem != "" {
			return m.Errorf(item.Pos, "%s %s", symbolText(d.Name), problem)
		}
		size += item.Size()
	}
	return nil
}
