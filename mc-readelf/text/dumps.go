package text

import (
	"bytes"
	"slices"

	"mc/lib/mem"
	"mc/mc-readelf/object"
)

func (p *Printer) dumps() {
	f := p.file
	hex, _ := f.Select(p.options.HexDumps)
	strings, _ := f.Select(p.options.StringDumps)
	both, _ := f.Select(slices.Concat(p.options.HexDumps, p.options.StringDumps))
	for _, index := range both {
		if _, wanted := slices.BinarySearch(hex, index); wanted {
			p.dump(index, "Hex", " NOTE", p.hexDump)
		}
		if _, wanted := slices.BinarySearch(strings, index); wanted {
			p.dump(index, "String", "  Note", p.stringDump)
		}
	}
}

func (p *Printer) dump(index uint32, kind, note string, show func(data []byte, address uint64)) {
	f := p.file
	if !object.HasContents(&f.Sections[index]) {
		p.printf("Section '%s' has no data to dump.\n", p.sectionName(index))
		return
	}
	p.printf("\n%s dump of section '%s':\n", kind, p.sectionName(index))
	if f.RelocationsFor(index) != nil {
		p.print(note + ": This section has relocations against it, but these have NOT been applied to this dump.\n")
	}
	show(f.Dump(index, p.options.Decompress), f.Sections[index].Addr)
	p.print("\n")
}

func (p *Printer) hexDump(data []byte, address uint64) {
	p.rows((len(data)+15)/16, func(b line, i int) line {
		return hexRow(b, address+uint64(16*i), data[16*i:min(16*i+16, len(data))])
	})
}

func hexRow(b line, address uint64, row []byte) line {
	b = b.str("  0x").hex(address, 8).str(" ")
	end := len(b) + 36
	for i, c := range row {
		b = append(b, hexDigits[c>>4], hexDigits[c&15])
		if i%4 == 3 {
			b = append(b, ' ')
		}
	}
	b = b.pad(end - len(b))
	for _, c := range row {
		if c < ' ' || c > '~' {
			c = '.'
		}
		b = append(b, c)
	}
	return b.str("\n")
}

func (p *Printer) stringDump(data []byte, _ uint64) {
	// After a newline the text goes on below, from its next printable character, even if that is in the next string.
	found, continued := false, false
	for offset, text := range object.Strings(data) {
		found = true
		for len(text) > 0 {
			b := p.line()
			if continued {
				b = b.pad(12)
			} else {
				var digits [16]byte
				b = b.str("  [").right(string(line(digits[:0]).hex(uint64(offset), 0)), 6).str("]  ")
			}
			part, rest, broken := bytes.Cut(text, []byte("\n"))
			b = b.str(safe(mem.String(part)))
			if broken {
				b = b.str(`\n`)
			}
			p.write(b.str("\n"))
			continued, text = len(rest) > 0, bytes.TrimLeftFunc(rest, func(r rune) bool { return r < ' ' || r > '~' })
		}
	}
	if !found {
		p.print("  No strings found in this section.")
	}
}
