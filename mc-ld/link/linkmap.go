package link

import (
	"bufio"
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	if l.cfg.BeforeGarbage != nil {
		l.cfg.BeforeGarbage()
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
	file, err := l.create(l.mapPath(path), 0o666)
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
	text := l.mapFiles()
	l.mapExtractions(out)
	heading := "\nDiscarded input sections\n\n"
	for _, f := range l.files {
		if lines := text.discarded(f); len(lines) > 0 {
			_, _ = out.WriteString(heading) // the writer remembers a failure
			_, _ = out.Write(lines)
			heading = ""
		}
	}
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
	l.layout.WriteMap(w, func(id secID) { _, _ = out.Write(text.member(l.files[l.inputs[id].file], id)) })
	fmt.Fprintf(out, "OUTPUT(%s %s)\n", l.outputPath(), [...]string{l.arch.Formats[0], "binary", "ihex"}[l.format])
}

// mapText is the bulk of a map: for each file, the lines for each section and its symbols,
// and then those for its discarded sections.
type mapText struct {
	byFile [][]byte
	ends   []int // by section
}

func (t *mapText) start(f *file, id secID) int {
	if id == f.firstSec {
		return 0
	}
	return t.ends[id-1]
}

func (t *mapText) member(f *file, id secID) []byte { return t.byFile[f.id][t.start(f, id):t.ends[id]] }

func (t *mapText) discarded(f *file) []byte { return t.byFile[f.id][t.start(f, f.endSec):] }

// mapFiles words that on all cores.
func (l *linker) mapFiles() *mapText {
	symbols := l.collectSymbols(func(id symID) bool { return l.secs[l.syms[id].sec].Out != 0 })
	sortByKey(symbols, func(id symID) uint64 { return l.syms[id].addr })
	sortByKey(symbols, func(id symID) uint64 { return uint64(l.syms[id].sec) })
	all := &mapText{make([][]byte, len(l.files)), make([]int, len(l.secs))}
	l.each(len(l.files), func(worker *worker, i int) {
		text := bytes.NewBuffer(worker.buffer[:0])
		w, f := &layout.MapWriter{Writer: text, Is64: l.arch.Is64}, l.files[i]
		name := f.String()
		if f == l.own {
			name = "linker stubs"
		}
		next, _ := slices.BinarySearchFunc(symbols, f.firstSec, func(id symID, sec secID) int { return cmp.Compare(l.syms[id].sec, sec) })
		for id := f.firstSec; id < f.endSec; id++ {
			if l.has(id) {
				w.Extent(1, l.sectionName(id), l.secs[id].Addr, l.secs[id].Size, name)
			}
			for ; next < len(symbols) && l.syms[symbols[next]].sec == id; next++ {
				w.Symbol(l.syms[symbols[next]].addr, l.nameOf(symbols[next]))
			}
			all.ends[id] = text.Len()
		}
		l.mapDiscarded(w, f, name)
		worker.buffer = text.Bytes()
		all.byFile[i] = worker.contents.Copy(worker.buffer)
	})
	return all
}

// prettyNames demangles on all cores.
func (l *linker) prettyNames(ids []symID) []string {
	names := make([]string, len(ids))
	l.eachSpan(len(ids), 64, func(_ *worker, from, to int) {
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
	reasons := make([]symID, len(l.extractions))
	for i, e := range l.extractions {
		reasons[i] = e.symbol
	}
	for i, name := range l.prettyNames(reasons) {
		e := l.extractions[i]
		reason := "(--whole-archive)"
		if e.symbol != 0 {
			reason = "(" + name + ")"
			if e.by.file != 0 {
				reason = l.files[e.by.file].String() + " " + reason
			}
		}
		fmt.Fprintln(w, inColumn(e.member.String(), 30)+reason)
	}
}

// mapDiscarded lists the sections that garbage collection, a lost group or the script kept out of the output.
func (l *linker) mapDiscarded(w *layout.MapWriter, f *file, name string) {
	for i, id := range f.secs[:min(len(f.secs), len(f.elf.Sections))] { // the linker's own files have no headers
		h := &f.elf.Sections[i]
		if id != 0 && l.secs[id].Out == 0 || id == 0 && elf.SectionFlag(h.Flags)&elf.SHF_ALLOC != 0 {
			w.Extent(1, f.elf.Name(h), 0, h.Size, name)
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
	slices.SortFunc(ids, func(a, b symID) int { return strings.Compare(l.names.Text[a], l.names.Text[b]) })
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
