package text

import (
	"fmt"
	"strings"

	"mc/mc-readelf/object"
)

func (p *Printer) sizes() {
	sizes := p.file.Sizes(p.options.SizeLimit)
	p.printf("\nLargest sections (%s in the file, %s in memory):\n", byteSize(sizes.File), byteSize(sizes.Memory))
	p.sizeTable(sizes.Sections, sizes.File)
	if len(sizes.Symbols) == 0 {
		p.print("\nNo symbol in this file has a size.\n")
		return
	}
	p.print("\nLargest symbols:\n")
	p.sizeTable(sizes.Symbols, sizes.File)
}

func (p *Printer) sizeTable(parts []object.Part, fileSize uint64) {
	const barWidth, nameWidth = 20, 60
	p.printf("  %10s  %10s  %6s  %-*s  Name\n", "File", "Memory", "Share", barWidth, "")
	for _, part := range parts {
		name := safe(part.Name)
		if runes := []rune(name); len(runes) > nameWidth && !p.options.Wide {
			name = string(runes[:nameWidth-len("[...]")]) + "[...]"
		}
		length := int(min(float64(part.Size())/float64(max(parts[0].Size(), 1)), 1)*barWidth + 0.5)
		switch {
		case part.Name == object.Others:
			name, length = fmt.Sprintf("(%d more)", part.Count), 0
		case part.Section != "":
			name += "  [" + safe(part.Section) + "]"
		case part.Count > 1:
			name += fmt.Sprintf("  (%d sections)", part.Count)
		}
		p.printf("  %10s  %10s  %5.1f%%  %-*s  %s\n", byteSize(part.File), byteSize(part.Memory),
			100*float64(part.File)/float64(fileSize), barWidth, strings.Repeat("#", length), name)
	}
}

func byteSize(n uint64) string {
	if n < 1024 {
		return fmt.Sprintf("%d B", n)
	}
	size, unit := float64(n)/1024, 0
	for ; size >= 1023.95; unit++ {
		size /= 1024
	}
	return fmt.Sprintf("%.1f %ciB", size, "KMGTPE"[unit])
}
