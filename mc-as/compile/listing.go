package compile

import (
	"bufio"
	"cmp"
	"debug/elf"
	"fmt"
	"io"
	"slices"
	"strings"

	"mc/lib/printable"
	"mc/lib/target"
	"mc/mc-as/isa"
	"mc/mc-as/object"
)

// lister writes the code and data of an object as text.
type lister struct {
	*bufio.Writer
	file   *object.File
	set    *isa.Set
	relocs []object.Reloc // of the section at hand, that are yet to be shown
}

func list(w io.Writer, file *object.File, set *isa.Set) error {
	l := lister{Writer: bufio.NewWriter(w), file: file, set: set}
	defined := map[*object.Section][]object.Symbol{}
	fmt.Fprintf(l, "target %s\n", file.Target)
	for _, s := range file.Symbols {
		if s.Common {
			fmt.Fprintf(l, "\ncommon %s: %d bytes\n", printable.String(s.Name), s.Size)
		} else if s.Type != elf.STT_SECTION && (s.Type != elf.STT_NOTYPE || s.Size > 0) {
			defined[s.Section] = append(defined[s.Section], s)
		}
	}
	for _, s := range file.Sections {
		symbols := defined[s]
		if len(symbols) == 0 {
			continue
		}
		slices.SortStableFunc(symbols, func(x, y object.Symbol) int { return cmp.Compare(x.Value, y.Value) })
		fmt.Fprintf(l, "\nsection %s\n", printable.String(s.Name))
		l.relocs = s.Relocs
		for i := range symbols {
			l.symbol(&symbols[i])
		}
	}
	return l.Flush()
}

func (l *lister) symbol(s *object.Symbol) {
	fmt.Fprintf(l, "\n%s: %s, %d bytes\n", printable.String(s.Name), strings.ToLower(s.Bind.String()[len("STB_"):]), s.Size)
	if s.Section.Type == elf.SHT_NOBITS {
		return
	}
	for at, end := s.Value, s.Value+s.Size; at < end; {
		rest := s.Section.Data[at:end]
		text, size := "", 0
		if s.Type == elf.STT_FUNC {
			text, size = l.set.Disassemble(rest, uint64(at))
			size = min(cmp.Or(size, int(l.set.InstAlign)), len(rest))
		} else {
			size = min(len(rest), 8)
			text = fmt.Sprintf("%+q", rest[:size])
		}
		fmt.Fprintf(l, "%8x  %-30s %s", at, fmt.Sprintf("% x", rest[:size]), text)
		for at += int64(size); len(l.relocs) > 0 && l.relocs[0].Offset < at; l.relocs = l.relocs[1:] {
			l.reloc(&l.relocs[0])
		}
		fmt.Fprintln(l)
	}
}

func (l *lister) reloc(r *object.Reloc) {
	kinds := [...]fmt.Stringer{
		target.X86_64: elf.R_X86_64(r.Type), target.I386: elf.R_386(r.Type),
		target.AArch64: elf.R_AARCH64(r.Type), target.ARM: elf.R_ARM(r.Type),
	}
	symbol := &l.file.Symbols[r.Symbol]
	name := symbol.Name
	if symbol.Type == elf.STT_SECTION {
		name = symbol.Section.Name
	}
	fmt.Fprintf(l, "  # %s %s", kinds[l.file.Target.Arch], printable.String(name))
	if r.Addend != 0 {
		fmt.Fprintf(l, "%+d", r.Addend)
	}
}
