package text

import (
	"math/bits"

	"mc/lib/par"
	"mc/mc-readelf/listing"
)

func (p *Printer) disassembly() {
	for section := range listing.Sections(p.file, p.options.Function) {
		p.printf("\nDisassembly of section %s:\n", p.sectionName(section.Index))
		p.bulk.Print(len(section.Blocks), 32, func(s *par.Sheet, i int) {
			block := &section.Blocks[i]
			s.Keep(line(s.Text).str("\n").hex(block.Address, p.digits()).str(" <").str(safe(p.file.Display(block.Name))).str(">:\n"))
			for in := range section.Instructions(block) {
				s.Keep(instruction(s.Text, &in))
				for i := range in.Relocations {
					s.Keep(p.codeRelocation(s.Text, &in.Relocations[i]))
				}
			}
		})
	}
}

func codeAddress(b line, n uint64) line {
	return b.pad(8-max((bits.Len64(n)+3)/4, 1)).hex(n, 0).str(":  ")
}

func instruction(b line, in *listing.Instruction) line {
	b = codeAddress(b, in.Address)
	// Bytes are grouped as the architecture's manual shows them.
	column := len(b) + 11
	if in.Unit == 1 {
		column = len(b) + 25
	}
	for at := 0; at < len(in.Code); at += in.Unit {
		for i := min(at+in.Unit, len(in.Code)) - 1; i >= at; i-- {
			b = b.hex(uint64(in.Code[i]), 2)
		}
		b = b.str(" ")
	}
	return symbolic(b.pad(column-len(b)).str(in.Text), in.Reference).str("\n")
}

func (p *Printer) codeRelocation(b line, r *listing.Relocation) line {
	b = codeAddress(b.pad(8), r.Offset).str(r.Type).str("  ").str(safe(p.file.Display(r.Symbol)))
	if r.Addend < 0 {
		b = b.str("-0x").hex(uint64(-r.Addend), 0)
	} else if r.Addend > 0 {
		b = b.str("+0x").hex(uint64(r.Addend), 0)
	}
	return b.str("\n")
}
