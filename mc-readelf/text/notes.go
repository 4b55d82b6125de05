package text

import (
	"debug/elf"
	"fmt"
	"strings"

	"mc/mc-readelf/names"
	"mc/mc-readelf/object"
)

func (p *Printer) notes() {
	f := p.file
	if f.Type() == elf.ET_CORE && len(f.Segments) == 0 {
		p.print("No note segments present in the core file.\n")
	}
	var ranges [2]object.BuildAttribute // the last ones that were given for the file and for a function
	for _, area := range f.NoteAreas() {
		if area.Section != 0 {
			p.printf("\nDisplaying notes found in: %s\n", p.sectionName(area.Section))
		} else {
			p.printf("\nDisplaying notes found at file offset 0x%08x with length 0x%08x:\n", area.Offset, area.Size)
		}
		p.print("  Owner                Data size \tDescription\n")
		for _, n := range f.Notes(area) {
			b := p.line().str("  ")
			switch {
			case n.Build != nil:
				b = p.buildAttribute(b, n.Build)
			case n.Owner == "":
				b = b.left("(NONE)", 20)
			default:
				b = p.name(b, n.Owner, -20)
			}
			b = b.str(" 0x").hex(uint64(len(n.Data)), 8).str("\t").str(n.TypeName)
			description := p.describeNote(&n)
			if n.Build != nil {
				if n.Build.HasRange {
					ranges[n.Type&1] = *n.Build
				}
				r := ranges[n.Type&1]
				description = "    Applies to region from " + names.Hex(r.Start)
				if r.End != 0 {
					description += " to " + names.Hex(r.End)
				}
			}
			if p.options.Wide {
				b = b.str("\t")
			} else if description != "" {
				b = b.str("\n")
			}
			p.write(b.str(description).str("\n"))
		}
	}
}

func (p *Printer) describeNote(n *object.Note) string {
	switch {
	case n.Decoded:
	case strings.HasPrefix(n.Owner, "GNU"):
		return "    Description data: " + object.Spaced(n.Data)
	case len(n.Data) > 0:
		return "   description data: " + object.Spaced(n.Data)
	}
	var b line
	for i, field := range n.Fields {
		switch name := field.Name; {
		case name == "Properties" && i > 0 && p.options.Wide:
			b = b.str(", ")
		case name == "Properties" && i > 0:
			b = b.str("\n\t")
		case name == "Properties", name == "Hardware Capabilities":
			b = b.pad(6).str(name).str(": ")
		case name == "ABI", name == "Base", name == "Semaphore":
			b = b.str(", ").str(name).str(": ")
		case i > 0:
			b = b.str("\n    ").str(name).str(": ")
		default:
			b = b.pad(4).str(name).str(": ")
		}
		b = b.str(safe(field.Value))
	}
	digits := p.digits()
	if n.Files != nil {
		b = b.str("\n    ").right("Start", digits+2).right("End", digits+4).right("Page Offset", digits+4)
	}
	for _, file := range n.Files {
		b = b.str("\n    0x").hex(file.Start, digits).str("  0x").hex(file.End, digits).str("  0x").hex(file.Page, digits)
		b = b.str("\n        ").str(safe(file.Name))
	}
	return string(b)
}

func (p *Printer) buildAttribute(b line, a *object.BuildAttribute) line {
	room := 17
	if p.options.Wide {
		room = 25
	}
	name := safe(a.Name)
	if !p.options.Wide && len(name) > room {
		name = cut(name, room-1) + ":"
	}
	b, room = append(b.str("GA"), a.Kind).str(name), room-len(name)
	switch {
	case a.Kind != '*' || a.Text != "":
		return p.name(b, a.Text, -room)
	case p.options.Wide:
		return fmt.Appendf(b, "%-*s", max(room, 0), fmt.Sprintf("%#x", a.Number))
	}
	return fmt.Appendf(b, "0x%0*x", max(room, 0), a.Number)
}

func (p *Printer) attributes() {
	for _, vendor := range p.file.Attributes() {
		p.printf("Attribute Section: %s\n", safe(vendor.Name))
		for _, scope := range vendor.Scopes {
			p.print(scope.Kind + " Attributes")
			if scope.Kind != "File" {
				p.print(":")
			}
			for _, index := range scope.Indexes {
				p.printf(" %d", index)
			}
			p.print("\n")
			for _, a := range scope.Attributes {
				if b := p.line().str("  ").str(a.Name).str(": "); a.IsString {
					p.write(b.str(`"`).str(safe(a.Value)).str("\"\n"))
				} else {
					p.write(b.str(safe(a.Value)).str("\n"))
				}
			}
			if len(scope.Raw) > 0 {
				p.print("  Unknown attribute:\n")
				p.hexDump(scope.Raw, 0)
				p.print("\n")
			}
		}
	}
}
