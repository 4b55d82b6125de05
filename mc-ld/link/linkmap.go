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

	"mc/lib/output"
	"mc/mc-ld/layout"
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
	write := func(to io.Writer) error {
		w := bufio.NewWriterSize(to, 64<<10)
		if path != "" {
			l.printMap(w)
		}
		if l.cfg.Cref {
			l.printCrossReferences(w)
		}
		return w.Flush()
	}
	if path == "" || path == "-" {
		l.log.fail(write(l.cfg.Stdout))
		return
	}
	file, err := output.Create(l.mapPath(path), 0o666)
	if err != nil {
		l.log.fail(err)
		return
	}
	defer file.Abort()
	if err := write(file); err != nil {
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

func (l *linker) printMap(out *bufio.Writer) {
	w := &layout.MapWriter{Writer: out, Is64: l.arch.Is64}
	fileNames := make([]string, len(l.files))
	for i, f := range l.files {
		fileNames[i] = f.String()
	}
	fileNames[0] = "linker stubs"
	l.mapExtractions(out)
	l.mapDiscarded(w, fileNames)
	fmt.Fprint(out, "\nMemory Configuration\n\n")
	l.layout.WriteRegions(w)
	fmt.Fprint(out, "\nLinker script and memory map\n\n")
	for _, it := range l.items {
		switch {
		case it.group > 0:
			fmt.Fprintln(out, "START GROUP")
		case it.group < 0:
			fmt.Fprintln(out, "END GROUP")
		case it.file != nil:
			fmt.Fprintln(out, "LOAD", it.file.path)
		case it.library.path != "":
			fmt.Fprintln(out, "LOAD", it.library.path)
		}
	}
	symbols := l.collectSymbols(func(id symID) bool { return l.secs[l.syms[id].sec].Out != 0 })
	slices.SortStableFunc(symbols, func(a, b symID) int {
		return cmp.Or(cmp.Compare(l.syms[a].sec, l.syms[b].sec), cmp.Compare(l.syms[a].addr, l.syms[b].addr))
	})
	names, first := l.prettyNames(symbols), make([]uint32, len(l.secs))
	for i, id := range slices.Backward(symbols) {
		first[l.syms[id].sec] = uint32(i)
	}
	l.layout.WriteMap(w, func(id secID) {
		w.Extent(1, l.sectionName(id), l.secs[id].Addr, l.secs[id].Size, fileNames[l.inputs[id].file])
		for i := int(first[id]); i < len(symbols) && l.syms[symbols[i]].sec == id; i++ {
			w.Symbol(l.syms[symbols[i]].addr, names[i])
		}
	})
	fmt.Fprintf(out, "OUTPUT(%s %s)\n", l.outputPath(), [...]string{l.arch.Formats[0], "binary", "ihex"}[l.format])
}

// prettyNames demangles on all cores, since that is most of the work of a map.
func (l *linker) prettyNames(ids []symID) []string {
	names := make([]string, len(ids))
	l.eachSpan(len(ids), 1024, func(_ *worker, from, to int) {
		for i := from; i < to; i++ {
			names[i] = l.nameOf(ids[i])
		}
	})
	return names
}

// inColumn pads text to a width, or ends its line and pads the next if it leaves no gap.
func inColumn(text string, width int) string {
	if len(text) >= width-1 {
		return text + "\n" + strings.Repeat(" ", width)
	}
	return text + strings.Repeat(" ", width-len(text))
}

func (l *linker) mapExtractions(w io.Writer) {
	if len(l.extractions) > 0 {
		fmt.Fprint(w, "Archive member included to satisfy reference by file (symbol)\n\n")
	}
	for _, e := range l.extractions {
		reason := "(--whole-archive)"
		if e.symbol != 0 {
			if reason = "(" + l.nameOf(e.symbol) + ")"; e.by.file != 0 {
				reason = l.files[e.by.file].String() + " " + reason
			}
		}
		fmt.Fprintln(w, inColumn(e.member.String(), 30)+reason)
	}
}

// mapDiscarded lists the sections that garbage collection, a lost group or the script kept out of the output.
func (l *linker) mapDiscarded(w *layout.MapWriter, fileNames []string) {
	heading := "\nDiscarded input sections\n\n"
	for _, f := range l.files[1:] {
		for i, id := range f.secs[:min(len(f.secs), len(f.elf.Sections))] { // the thunks' file has no headers
			h := &f.elf.Sections[i]
			if id != 0 && l.secs[id].Out == 0 || id == 0 && elf.SectionFlag(h.Flags)&elf.SHF_ALLOC != 0 {
				_, _ = io.WriteString(w, heading) // the writer remembers a failure
				heading = ""
				w.Extent(1, f.elf.Name(h), 0, h.Size, fileNames[f.id])
			}
		}
	}
}

// printCrossReferences lists each global symbol with the files that mention it, the one that defines it first.
func (l *linker) printCrossReferences(w io.Writer) {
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
	slices.SortFunc(ids, func(a, b symID) int { return strings.Compare(l.names.text[a], l.names.text[b]) })
	fmt.Fprintf(w, "\nCross Reference Table\n\n%-*sFile\n", column, "Symbol")
	for i, name := range l.prettyNames(ids) {
		files := users[ids[i]]
		if definer := l.defs[ids[i]].file; definer != 0 && l.states[ids[i]].rank != undefined {
			files = slices.Insert(slices.DeleteFunc(files, func(f fileID) bool { return f == definer }), 0, definer)
		}
		for _, f := range files {
			fmt.Fprintf(w, "%-*s %s\n", column-1, name, l.files[f])
			name = ""
		}
	}
}
