package text

import (
	"debug/elf"

	"mc/lib/elffile"
	"mc/mc-readelf/names"
	"mc/mc-readelf/object"
)

func (p *Printer) unwind() {
	f := p.file
	if f.Machine == elf.EM_X86_64 || f.Machine == elf.EM_386 {
		p.print("No processor specific unwind information to decode\n")
		return
	}
	if f.Machine != elf.EM_ARM {
		p.printf("\nThe decoding of unwind sections for machine type %s is not currently supported.\n", names.Machine(f.Machine))
		return
	}
	sections := f.SectionsOf(elffile.SectionARMExidx)
	if len(sections) == 0 {
		p.print("\nThere are no unwind sections in this file.\n")
		return
	}
	unwinder := f.Unwinder()
	for _, index := range sections {
		s := &f.Sections[index]
		p.printf("\nUnwind section '%s' at offset %s contains %s:\n", p.sectionName(index), names.Hex(s.Off), entries(int(s.Size/8)))
		for e := range unwinder.Entries(index) {
			p.write(unwindEntry(p.line(), &e))
		}
		p.print("\n")
	}
}

func unwindEntry(b line, e *object.UnwindEntry) line {
	b = place(b.str("\n"), e.Function).str(": ")
	switch {
	case e.InTable:
		b = b.str("@0x").hex(e.Table, 0).str("\n")
	case e.Word == object.CannotUnwind:
		b = b.str("0x1 [cantunwind]\n")
	default:
		b = b.str("0x").hex(uint64(e.Word), 0).str("\n")
	}
	if e.Personality != nil {
		b = place(b.str("  Personality routine: "), *e.Personality).str("\n")
	} else if e.Model >= 0 {
		b = b.str("  Compact model index: ").dec(uint64(e.Model), 0).str("\n")
	}
	for _, step := range e.Steps {
		b = b.str("  ")
		for _, c := range step.Code {
			b = b.str("0x").hex(uint64(c), 2).str(" ")
		}
		b = b.pad(5 * (2 - len(step.Code))).str(step.Text).str("\n")
	}
	return b
}

func place(b line, at object.Place) line { return symbolic(b.str("0x").hex(at.Address, 0), at) }

// symbolic appends " <name+0x10>" if a place has a symbol.
func symbolic(b line, at object.Place) line {
	if at.Symbol == "" {
		return b
	}
	b = b.str(" <").str(safe(at.Symbol))
	if at.Offset != 0 {
		b = b.str("+0x").hex(at.Offset, 0)
	}
	return b.str(">")
}
