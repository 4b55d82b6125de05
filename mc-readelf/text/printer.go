// Package text prints the views of an ELF file in GNU readelf's columns, which scripts rely on.
package text

import (
	"bufio"
	"fmt"
	"unicode/utf8"

	"mc/lib/par"
	"mc/lib/printable"
	"mc/mc-readelf/object"
	"mc/mc-readelf/view"
)

// Printer prints files one after another.
type Printer struct {
	out     *bufio.Writer // which keeps any error for the caller's Flush
	options *view.Options
	labels  bool
	file    *object.File
	bulk    par.Printer
}

// New returns a printer. With labels it names each file, as it always does the members of an archive.
func New(out *bufio.Writer, options *view.Options, labels bool) *Printer {
	return &Printer{out: out, options: options, labels: labels, bulk: par.Printer{Out: out}}
}

// Object prints the selected views of a file.
func (p *Printer) Object(source view.Source, f *object.File) {
	p.file = f
	if p.labels || source.Member != "" {
		p.printf("\nFile: %s\n", safe(source.Label))
	}
	o := p.options
	for _, step := range []struct {
		wanted bool
		print  func()
	}{
		{o.Header, p.header},
		{o.Sections, p.sections},
		{o.Groups, p.groups},
		{o.Segments, p.segments},
		{o.Dynamic, p.dynamic},
		{o.Relocations, p.relocations},
		{o.Unwind, p.unwind},
		{o.Symbols || o.DynamicSymbols, p.symbols},
		{o.Histogram, p.histograms},
		{o.Versions, p.versions},
		{len(o.HexDumps)+len(o.StringDumps) > 0, p.dumps},
		{o.Notes, p.notes},
		{o.Attributes, p.attributes},
		{o.Disassemble, p.disassembly},
		{o.Sizes, p.sizes},
	} {
		if step.wanted {
			step.print()
		}
	}
}

// Index prints an archive's index.
func (p *Printer) Index(index view.Index) {
	count := 0
	for _, m := range index.Members {
		count += len(m.Symbols)
	}
	p.printf("Index of archive %s: (%d entries, 0x%x bytes in the symbol table)\n", safe(index.Path), count, index.NamesSize)
	for _, m := range index.Members {
		p.printf("Contents of binary %s at offset %#x\n", safe(m.Label), m.Offset)
		for _, name := range m.Symbols {
			p.write(p.line().str("\t").str(safe(name)).str("\n"))
		}
	}
}

// Close ends the output.
func (p *Printer) Close() {}

func (p *Printer) printf(format string, args ...any) { fmt.Fprintf(p.out, format, args...) }

func (p *Printer) print(s string) { _, _ = p.out.WriteString(s) }

func (p *Printer) line() line { return p.out.AvailableBuffer() }

func (p *Printer) write(b line) { _, _ = p.out.Write(b) }

// safe returns text from a file without anything that a terminal would act on.
func safe(s string) string { return printable.String(s) }

// name appends a name that, without -W, is cut to a width. A negative width pads it too.
func (p *Printer) name(b line, name string, width int) line {
	if width == 0 {
		return b
	}
	start, room, shown := len(b), max(width, -width), safe(p.file.Display(name))
	if p.options.Wide {
		return b.left(shown, -width)
	}
	// GNU readelf goes by the length of the name as it is stored.
	ellipsis := len(name) > room && !p.options.NoEllipsis
	if ellipsis {
		room = max(room-len("[...]"), 0)
	}
	for room < len(shown) && !utf8.RuneStart(shown[room]) {
		room--
	}
	b = b.str(cut(shown, room))
	if ellipsis {
		b = b.str("[...]")
	}
	return b.pad(-width - (len(b) - start))
}

// digits returns how many hexadecimal digits an address has.
func (p *Printer) digits() int { return 2 * p.file.WordSize() }

// layout chooses among the forms for a 32-bit file, and for a 64-bit file with and without -W.
func (p *Printer) layout(small, wide, narrow string) string {
	switch {
	case !p.file.Is64:
		return small
	case p.options.Wide:
		return wide
	}
	return narrow
}

// sectionName returns a section's name for use in a title, where GNU readelf cuts it even with -W.
func (p *Printer) sectionName(index uint32) string { return safe(cut(p.file.SectionName(index), 256)) }
