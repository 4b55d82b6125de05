package link

import (
	"debug/elf"
	"fmt"
	"strings"

	"mc/lib/output"
	"mc/lib/printable"
	"mc/mc-ld/glob"
)

// printExtractions implements --why-extract: a table of each member, the symbol that it was extracted for,
// and the file that referred to that. Following the first column leads back to the command line.
func (l *linker) printExtractions() {
	if l.cfg.WhyExtract == "" {
		return
	}
	var table strings.Builder
	table.WriteString("reference\textracted\tsymbol\n")
	for _, e := range l.extractions {
		if e.symbol != 0 {
			fmt.Fprintf(&table, "%s\t%s\t%s\n", l.extractor(e), e.member, l.nameOf(e.symbol))
		}
	}
	l.writeReport(l.cfg.WhyExtract, printable.Text(table.String()))
}

// extractor returns what a member was extracted for.
func (l *linker) extractor(e extraction) string {
	switch {
	case e.by.file != 0:
		return l.files[e.by.file].String()
	case e.by.index == 0 && l.states[e.symbol].flags&wantedByShared != 0:
		return "a shared library"
	}
	return "the command line"
}

// writeReport writes a report to a file, or to standard output for "-".
func (l *linker) writeReport(path, text string) {
	if path == "-" {
		fmt.Fprint(l.cfg.Stdout, text)
	} else if err := l.spare(path); err != nil {
		l.log.fail(err)
	} else {
		l.log.fail(output.Write(path, []byte(text), 0o666))
	}
}

// explainLive implements --why-live with a walk of its own, breadth first, so that each chain is a shortest one.
func (l *linker) explainLive() {
	if len(l.cfg.WhyLive) == 0 {
		return
	}
	type cause struct {
		from   secID // 0 for a root
		offset uint64
	}
	causes := map[secID]cause{0: {}}
	var queue []secID
	reach := func(id secID, why cause) {
		if _, seen := causes[id]; !seen {
			causes[id], queue = why, append(queue, id)
		}
	}
	for _, id := range l.rootSections() {
		reach(id, cause{})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		in := &l.inputs[id]
		f := l.files[in.file]
		for i := 0; i < len(in.rels) && in.kind == copied && l.secs[id].Flags&elf.SHF_ALLOC != 0; i++ {
			index, why := elf.R_SYM64(in.rels[i].Info), cause{id, in.rels[i].Off}
			reach(l.sectionBehind(f, index), why)
			if index >= f.firstGlobal && int(index) < len(f.syms) {
				for _, bound := range l.bounds[f.ids[index-f.firstGlobal]] {
					reach(bound, why)
				}
			}
		}
		l.eachCompanion(id, func(f *file, sec secID, index uint32) { reach(max(sec, l.sectionBehind(f, index)), cause{from: id}) })
	}
	patterns := glob.NewSet(l.cfg.WhyLive)
	for _, f := range l.files {
		for i := range uint32(len(f.syms)) {
			id := f.sectionOf(i)
			if id == 0 || id != l.sectionBehind(f, i) || elf.ST_TYPE(f.syms[i].Info) == elf.STT_SECTION {
				continue
			}
			name := f.symbolName(i)
			if _, ok := patterns.First(name); !ok {
				if _, ok = patterns.First(l.pretty(name)); !ok {
					continue
				}
			}
			why, live := causes[id]
			if !live {
				l.printf("`%s' in %s is not live", l.pretty(name), l.describe(id))
				continue
			}
			l.printf("`%s' in %s is live", l.pretty(name), l.describe(id))
			for ; why.from != 0; why = causes[why.from] {
				l.printf("  because of %s%s", l.at(why.from, why.offset), l.inFunction(why.from, why.offset))
			}
			l.printf("  which is a root: the entry point, exported, named on the command line, or kept")
		}
	}
}
