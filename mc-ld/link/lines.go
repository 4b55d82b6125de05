package link

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"slices"

	"mc/mc-ld/arch"
)

// lineTable maps places in one object to source lines. Its sections are given addresses one after another,
// so that functions in different sections can be told apart.
type lineTable struct {
	bases []uint64 // by section index
	rows  []lineRow
}

type lineRow struct {
	from, to uint64
	file     string
	line     int
}

// withSourceLine returns l.at, followed by the source line if the object has debug information.
// Only one goroutine may call it.
func (l *linker) withSourceLine(id secID, offset uint64) string {
	in := &l.inputs[id]
	f := l.files[in.file]
	if f.lines == nil {
		f.lines = l.readLines(f)
	}
	addr := f.lines.bases[in.shndx] + offset
	for _, row := range f.lines.rows {
		if row.from <= addr && addr < row.to {
			return fmt.Sprintf("%s at %s:%d", l.at(id, offset), row.file, row.line)
		}
	}
	return l.at(id, offset)
}

// readLines reads as much of an object's line table as it can. A message is better off without a line than not shown.
func (l *linker) readLines(f *file) *lineTable {
	table := &lineTable{bases: make([]uint64, len(f.elf.Sections))}
	next := uint64(1 << 12)
	for i, h := range f.elf.Sections {
		if elf.SectionFlag(h.Flags)&elf.SHF_ALLOC != 0 {
			table.bases[i], next = next, next+h.Size+1
		}
	}
	debug := map[string][]byte{}
	for id := f.firstSec; id < f.endSec; id++ {
		if name := l.sectionName(id); isDebug(name) && debug[name] == nil {
			debug[name] = l.relocateAlone(f, id, table.bases)
		}
	}
	data, err := dwarf.New(debug[".debug_abbrev"], nil, nil, debug[".debug_info"], debug[".debug_line"], nil, debug[".debug_ranges"], debug[".debug_str"])
	if err != nil {
		return table
	}
	for _, name := range []string{".debug_addr", ".debug_line_str", ".debug_str_offsets", ".debug_rnglists"} {
		_ = data.AddSection(name, debug[name])
	}
	for units := data.Reader(); ; units.SkipChildren() {
		unit, err := units.Next()
		if err != nil || unit == nil || unit.Tag == 0 { // package dwarf repeats an empty entry for ever after a cut-off number
			return table
		}
		lines, err := data.LineReader(unit)
		var last, entry dwarf.LineEntry
		for ; err == nil && lines != nil && lines.Next(&entry) == nil; last = entry {
			if last.File != nil && !last.EndSequence {
				table.rows = append(table.rows, lineRow{last.Address, entry.Address, last.File.Name, last.Line})
			}
		}
	}
}

// relocateAlone returns a debug section with its references to the same file's sections filled in.
func (l *linker) relocateAlone(f *file, id secID, bases []uint64) []byte {
	var data []byte
	if in := &l.inputs[id]; in.packed {
		data = l.unpack(in, nil)
	} else {
		data = slices.Clone(in.data)
	}
	for _, r := range l.inputs[id].rels {
		kind, index := l.relocKind(&r), elf.R_SYM64(r.Info)
		if kind != nil && kind.Of == arch.Symbol && fits(r.Off, kind, data) && int(index) < len(f.syms) && int(f.shndx(index)) < len(bases) {
			storeField(kind, data[r.Off:], bases[f.shndx(index)]+f.syms[index].Value+uint64(r.Addend))
		}
	}
	return data
}
