package link

import (
	"bufio"
	"cmp"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mc/lib/par"
	"mc/mc-ld/layout"
	"mc/mc-ld/order"
)

// writeMap writes the link map and the table of --cref, in the shape of GNU ld's.
func (l *linker) writeMap() {
	path := l.cfg.MapFile
	for _, s := range l.scripts {
		path = cmp.Or(path, s.Map)
	}
	if path == "" && !l.cfg.Cref {
		return
	}
	if l.cfg.BeforeGarbage != nil {
		l.cfg.BeforeGarbage()
	}
	write := func(to io.Writer) error {
		w := bufio.NewWriterSize(to, 64<<10)
		p := &par.Printer{Out: w}
		if path != "" {
			l.printMap(p)
		}
		if l.cfg.Cref {
			l.printCrossReferences(p)
		}
		return w.Flush()
	}
	if path == "" || path == "-" {
		l.log.fail(write(l.cfg.Stdout))
		return
	}
	file, err := l.create(l.mapPath(path), 0o666)
	if err != nil {
		l.log.fail(err)
		return
	}
	defer file.Abort()
	if err := write(file.Appender()); err != nil {
		l.log.fail(file.Fault(err))
		return
	}
	l.log.fail(file.Commit())
}

// mapPath lets -Map name a folder, or use % for the output's path.
func (l *linker) mapPath(path string) string {
	if before, after, ok := strings.Cut(path, "%"); ok {
		return before + l.outputPath() + cmp.Or(after, ".map")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, filepath.Base(l.outputPath())+".map")
	}
	return path
}

// printMap words the bulk of a map on all cores, a little at a time.
func (l *linker) printMap(p *par.Printer) {
	names := make([]string, len(l.files))
	for i, f := range l.files {
		names[i] = f.String()
	}
	names[l.own.id] = "linker stubs"
	l.mapExtractions(p)
	l.mapDiscarded(p, names)

	// The script's lines are few. They come first, with notes of where those of each input section belong.
	type member struct {
		id    secID
		after int
		gap   uint64
		fill  string
	}
	members, script := make([]member, 1, len(l.secs)), layout.NewMapWriter(nil, l.arch.Is64)
	script.Line("\nMemory Configuration\n")
	l.layout.WriteRegions(script)
	script.Line("\nLinker script and memory map\n")
	l.mapInputs(script)
	l.layout.WriteMap(script, func(id secID, gap uint64, fill string) {
		members = append(members, member{id, len(script.Text), gap, fill})
	})
	script.Line(fmt.Sprintf("OUTPUT(%s %s)", l.outputPath(), [...]string{l.arch.Formats[0], "binary", "ihex"}[l.format]))

	symbols, ends := l.symbolsBySection()
	p.Print(len(members)-1, membersPerBatch, func(s *par.Sheet, i int) {
		m, id := &members[i+1], members[i+1].id
		w := layout.NewMapWriter(append(s.Text, script.Text[members[i].after:m.after]...), l.arch.Is64)
		w.Gap(m.gap, l.secs[id].Addr, m.fill)
		if l.has(id) {
			w.Extent(1, l.sectionName(id), l.secs[id].Addr, l.secs[id].Size, names[l.inputs[id].file])
		}
		for _, symbol := range symbols[ends[id-1]:ends[id]] {
			w.Symbol(l.syms[symbol].addr, l.nameOf(symbol))
		}
		s.Keep(w.Text)
	})
	_, _ = p.Out.Write(script.Text[members[len(members)-1].after:]) // the writer remembers a failure
}

// What one worker words at a time.
const (
	membersPerBatch = 512
	namesPerBatch   = 256
	filesPerBatch   = 16
)

func (l *linker) mapInputs(w *layout.MapWriter) {
	for _, it := range l.items {
		switch {
		case it.group > 0:
			w.Line("START GROUP")
		case it.group < 0:
			w.Line("END GROUP")
		case it.file != nil:
			w.Line("LOAD " + it.file.path)
		case it.library.path != "":
			w.Line("LOAD " + it.library.path)
		}
	}
}

// symbolsBySection returns the global symbols by section and then by address, and where those of each section end.
func (l *linker) symbolsBySection() (symbols []symID, ends []uint32) {
	symbols = l.collectSymbols(func(id symID) bool { return l.secs[l.syms[id].sec].Out != 0 })
	order.ByKey(symbols, func(id symID) uint64 { return l.syms[id].addr })
	order.ByKey(symbols, func(id symID) uint64 { return uint64(l.syms[id].sec) })
	ends = make([]uint32, len(l.secs))
	for _, id := range symbols {
		ends[l.syms[id].sec]++
	}
	for id := 1; id < len(ends); id++ {
		ends[id] += ends[id-1]
	}
	return symbols, ends
}

// inColumn pads text to a width, or ends its line and pads the next if it leaves no gap.
func inColumn(text string, width int) string {
	if len(text) >= width-1 {
		return text + "\n" + strings.Repeat(" ", width)
	}
	return text + strings.Repeat(" ", width-len(text))
}

func (l *linker) mapExtractions(p *par.Printer) {
	p.Print(len(l.extractions), namesPerBatch, func(s *par.Sheet, i int) {
		if i == 0 {
			s.Text = append(s.Text, "Archive member included to satisfy reference by file (symbol)\n\n"...)
		}
		e := l.extractions[i]
		reason := "(--whole-archive)"
		if e.symbol != 0 {
			reason = "(" + l.nameOf(e.symbol) + ")"
			if e.by.file != 0 {
				reason = l.files[e.by.file].String() + " " + reason
			}
		}
		s.Keep(append(s.Text, inColumn(e.member.String(), 30)+reason+"\n"...))
	})
}

// mapDiscarded lists the sections that garbage collection, a lost group or the script kept out of the output.
func (l *linker) mapDiscarded(p *par.Printer, names []string) {
	discarded := func(f *file, yield func(h *elf.Section64)) {
		for i, id := range f.secs[:min(len(f.secs), len(f.elf.Sections))] { // the linker's own files have no headers
			if h := &f.elf.Sections[i]; id != 0 && l.secs[id].Out == 0 || id == 0 && elf.SectionFlag(h.Flags)&elf.SHF_ALLOC != 0 {
				yield(h)
			}
		}
	}
	first := slices.IndexFunc(l.files, func(f *file) (has bool) {
		discarded(f, func(*elf.Section64) { has = true })
		return has
	})
	if first < 0 {
		return
	}
	fmt.Fprint(p.Out, "\nDiscarded input sections\n\n")
	p.Print(len(l.files)-first, filesPerBatch, func(s *par.Sheet, i int) {
		f, w := l.files[first+i], layout.NewMapWriter(s.Text, l.arch.Is64)
		discarded(f, func(h *elf.Section64) { w.Extent(1, f.elf.Name(h), 0, h.Size, names[f.id]) })
		s.Keep(w.Text)
	})
}

// printCrossReferences lists each global symbol with the files that mention it, the one that defines it first.
func (l *linker) printCrossReferences(p *par.Printer) {
	const column = 50
	users := make([][]fileID, len(l.syms))
	for _, f := range l.files[1:] {
		for _, id := range f.ids {
			if n := len(users[id]); f.shared == nil && (n == 0 || users[id][n-1] != f.id) {
				users[id] = append(users[id], f.id)
			}
		}
	}
	ids := l.collectSymbols(func(id symID) bool { return users[id] != nil })
	order.ByText(ids, func(id symID) string { return l.names.Text[id] })
	fmt.Fprintf(p.Out, "\nCross Reference Table\n\n%-*sFile\n", column, "Symbol")
	p.Print(len(ids), namesPerBatch, func(s *par.Sheet, i int) {
		name, files := l.nameOf(ids[i]), users[ids[i]]
		if definer := l.defs[ids[i]].file; definer != 0 && l.states[ids[i]].rank != undefined {
			files = slices.Insert(slices.DeleteFunc(files, func(f fileID) bool { return f == definer }), 0, definer)
		}
		for _, f := range files {
			s.Keep(fmt.Appendf(s.Text, "%-*s %s\n", column-1, name, l.files[f]))
			name = ""
		}
	})
}
