package text

import (
	"strconv"

	"mc/mc-readelf/listing"
)

func (p *Printer) disassembly() {
	for section := range listing.Sections(p.file, p.options.Function) {
		p.printf("\nDisassembly of section %s:\n", p.sectionName(section.Index))
		p.rows(len(section.Blocks), 8, func(b line, i int) line {
			block := &section.Blocks[i]
			b = b.str("\n").hex(block.Address, p.digits()).str(" <").str(safe(p.file.Display(block.Name))).str(">:\n")
			for in := range section.Instructions(block) {
				b = p.instruction(b, &in)
			}
			return b
		})
	}
}

func (p *Printer) instruction(b line, in *listing.Instruction) line {
	address := func(b line, n uint64) line {
		var digits [16]byte
		return b.right(string(strconv.AppendUint(digits[:0], n, 16)), 8).str(":  ")
	}
	b = address(b, in.Address)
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
	b = symbolic(b.pad(column-len(b)).str(in.Text), in.Reference).str("\n")
	for _, r := range in.Relocations {
		b = address(b.pad(8), r.Offset).str(r.Type).str("  ").str(safe(r.Symbol))
		if r.Addend < 0 {
			b = b.str("-0x").hex(uint64(-r.Addend), 0)
		} else if r.Addend > 0 {
			b = b.str("+0x").hex(uint64(r.Addend), 0)
		}
		b = b.str("\n")
	}
	return b
}
