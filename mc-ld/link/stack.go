package link

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"mc/lib/printable"
	"mc/lib/stackinfo"
	"mc/mc-ld/stackbound"
)

// codePlace is where a function starts.
type codePlace struct {
	sec    secID
	offset uint64
}

// callGraph has the functions that the objects' stack records describe or call.
type callGraph struct {
	*linker
	functions map[codePlace]*stackbound.Function
	listed    []*stackbound.Function // those of the user's own objects
	globals   []*stackbound.Function
}

// boundStack implements --stack-usage, and holds a MELF program to the size of its stack.
func (l *linker) boundStack() {
	fixed := l.cfg.MELF != nil && l.executable()
	if !l.cfg.StackUsage && !fixed {
		return
	}
	g := callGraph{linker: l, functions: map[codePlace]*stackbound.Function{}}
	for _, f := range l.files[1:] {
		if err := g.readRecords(f); err != nil {
			l.log.errorf("%s: %w", f, err)
			return
		}
	}
	roots := g.roots()
	if len(roots) == 0 {
		if l.cfg.StackUsage {
			l.log.errorf("the stack use is unbounded: there is no function to start from")
		}
		return
	}
	bound := stackbound.Of(roots)
	if l.cfg.StackUsage {
		var report strings.Builder
		stackbound.Report(&report, append(g.listed, roots...), &bound)
		l.writeReport("-", printable.Text(report.String()))
	}
	switch {
	case bound.Reason != "" && l.cfg.StackUsage:
		l.log.errorf("the stack use is unbounded: %s (%s)", bound.Reason, bound.Calls())
	case bound.Reason == "" && fixed && bound.Total > l.cfg.MELF.StackSize:
		l.log.errorf("the program can use %d bytes of stack (%s), but --stack-size is %d", bound.Total, bound.Calls(), l.cfg.MELF.StackSize)
	}
}

// roots returns the functions that start-up code or a loader calls: in a library, any that is global.
func (g *callGraph) roots() []*stackbound.Function {
	if !g.executable() {
		return g.globals
	}
	defined := func(names ...string) (found []*stackbound.Function) {
		for _, name := range names {
			if id := g.names.Find(name); id != 0 && g.syms[id].sec != 0 {
				found = append(found, g.function(g.files[g.defs[id].file], g.defs[id].index, 0))
			}
		}
		return found
	}
	main, model := defined("main"), defined("init", "life", "fini")
	switch {
	case g.cfg.MELF != nil && defined("__mc_run") == nil: // it has no start files, whatever else its functions are called
		return defined(g.entryName, "_life")
	case len(model) == 3 && (main == nil || !isUsers(g.files[g.defs[g.names.Find("main")].file])):
		return model // with a C library, a start file has the main that drives it
	case main == nil:
		return defined(g.entryName)
	case g.cfg.MELF != nil:
		return defined("main", "fini")
	}
	return main
}

// function returns the function that a file means by one of its symbols.
func (g *callGraph) function(f *file, index uint32, addend int64) *stackbound.Function {
	unknown := &stackbound.Function{Name: g.pretty(f.symbolName(index)), Unknown: "has no stack record"}
	place, chosenLater := codePlace{f.sectionOf(index), f.syms[index].Value}, elf.ST_TYPE(f.syms[index].Info) == elf.STT_GNU_IFUNC
	if index >= f.firstGlobal {
		id := f.ids[index-f.firstGlobal]
		s := &g.syms[id]
		if s.attrs&unusual == undefinedWeak {
			return nil // it is absent, so nothing can call it
		}
		place, chosenLater = codePlace{s.sec, g.details[id].value}, s.attrs&(preemptible|ifunc) != 0
	}
	if chosenLater {
		unknown.Unknown = "has no stack record, since it is bound at run time"
	}
	if chosenLater || place.sec == 0 {
		return unknown
	}
	place.offset += uint64(addend)
	if g.functions[place] == nil {
		g.functions[place] = unknown
	}
	return g.functions[place]
}

var startFiles = []string{"crt0.o", "crt1.o", "crti.o", "crtn.o", "crtmodel.o"}

// isUsers reports whether a file is one of the objects that the user listed.
func isUsers(f *file) bool {
	return f.member == "" && !slices.Contains(startFiles, filepath.Base(f.path))
}

func (g *callGraph) readRecords(f *file) error {
	for i := range f.elf.Sections {
		h := &f.elf.Sections[i]
		if kind := elf.SectionType(h.Type); kind != elf.SHT_RELA && kind != elf.SHT_REL || f.shared != nil ||
			int(h.Info) >= len(f.elf.Sections) || f.elf.Name(&f.elf.Sections[h.Info]) != stackinfo.SectionName {
			continue
		}
		data, dataErr := f.elf.Contents(h.Info)
		raw, rawErr := f.elf.Contents(uint32(i))
		records, err := stackinfo.Parse(data)
		if err = errors.Join(dataErr, rawErr, err); err != nil {
			return err
		}
		references := f.stackReferences(elf.SectionType(h.Type), raw, data)
		for _, r := range records {
			g.add(f, &r, references)
		}
	}
	for i := range uint32(len(f.syms)) {
		fn := g.functions[codePlace{f.sectionOf(i), f.syms[i].Value}]
		if fn == nil || fn.Unknown != "" || elf.ST_TYPE(f.syms[i].Info) != elf.STT_FUNC {
			continue
		}
		fn.Name = g.pretty(f.symbolName(i))
		if i >= f.firstGlobal && elf.ST_VISIBILITY(f.syms[i].Other) != elf.STV_HIDDEN {
			g.globals = append(g.globals, fn)
		}
	}
	return nil
}

// stackReferences returns the relocations of a section of records, by offset.
func (f *file) stackReferences(kind elf.SectionType, raw, data []byte) map[int]elf.Rela64 {
	rels := f.elf.Relas
	if kind == elf.SHT_REL {
		rels = f.elf.Rels
	}
	references := map[int]elf.Rela64{}
	for _, r := range rels(raw) {
		if r.Off > uint64(len(data)) || uint64(len(data))-r.Off < stackinfo.ReferenceSize || int(elf.R_SYM64(r.Info)) >= len(f.syms) {
			continue // the reference then names no symbol, and has no record
		}
		if kind == elf.SHT_REL {
			r.Addend = int64(binary.LittleEndian.Uint32(data[r.Off:]))
		}
		references[int(r.Off)] = r
	}
	return references
}

// add fills in the function that a record describes, unless its code is not in the link.
func (g *callGraph) add(f *file, r *stackinfo.Record, references map[int]elf.Rela64) {
	own := references[r.At]
	index := elf.R_SYM64(own.Info)
	sec := f.sectionOf(index)
	if index >= f.firstGlobal || sec == 0 || !g.secs[sec].Live {
		return
	}
	fn := g.function(f, index, own.Addend)
	fn.File, fn.Unknown, fn.Frame, fn.Doubts = f.String(), "", r.Frame, r.Doubts
	for n := range r.Callees {
		call := references[r.CalleeAt(n)]
		if callee := g.function(f, elf.R_SYM64(call.Info), call.Addend); callee != nil {
			fn.Callees = append(fn.Callees, callee)
		}
	}
	if isUsers(f) {
		g.listed = append(g.listed, fn)
	}
}
