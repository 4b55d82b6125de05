package link

import (
	"debug/elf"
	"math"
	"strings"

	"mc/lib/mem"
	"mc/mc-ld/config"
)

// This file is the part of .symtab that only local symbols need. ARM code has several mapping symbols, such as "$x"
// and "$d", for each function, so they may be most of the table.

// chooseLocals appends the local symbols that a file gives to the table, and returns the size of their names too.
func (l *linker) chooseLocals(w *worker, f *file, entries []symtabEntry) (_ []symtabEntry, nameSize uint64) {
	referred, retained := l.referredLocals(f), l.symtab.retained
	if len(f.strtab) > 16*len(f.syms) { // or the names are few and near
		prefetchNames(w, f, f.syms[:f.firstGlobal])
	}
	var marks markNames
	for i := uint32(1); ; i++ {
		if entries, i = l.skipKnownLocals(f, i, &marks, entries); i == f.firstGlobal {
			return entries, nameSize
		}
		name, ok := l.keepsLocal(f, i, referred != nil && referred[i])
		if !ok || retained != nil && !retained[name] && !l.writesRelocs() {
			continue
		}
		if len(name) == 2 && name[0] == '$' && nameSize <= math.MaxInt32 && l.secs[f.sectionOf(i)].Out != 0 {
			if marks[name[1]] != 0 {
				entries = append(entries, symtabEntry{i, marks[name[1]]})
				continue
			}
			marks[name[1]] = ^int32(nameSize)
		}
		entries, nameSize = append(entries, symtabEntry{i, int32(len(name))}), nameSize+uint64(len(name)+1)
	}
}

// markNames holds, by the letter after the "$", the nameLen for a mapping symbol that shares an earlier one's name, or 0.
type markNames [256]int32

// skipKnownLocals deals with locals from index i on that need no judging, and returns the index of the first that does.
func (l *linker) skipKnownLocals(f *file, i uint32, marks *markNames, entries []symtabEntry) ([]symtabEntry, uint32) {
	syms, secs := f.syms[:f.firstGlobal], f.nearSections()
	for ; int(i) < len(syms); i++ {
		sym := &syms[i]
		if elf.ST_TYPE(sym.Info) == elf.STT_SECTION {
			continue
		}
		if int(sym.Shndx) >= len(secs) || l.secs[secs[sym.Shndx]].Out == 0 || int(sym.Name)+3 > len(f.strtab) {
			break
		}
		name := (*[3]byte)(f.strtab[sym.Name:])
		if name[0] != '$' || name[2] != 0 || marks[name[1]] == 0 {
			break
		}
		entries = append(entries, symtabEntry{i, marks[name[1]]})
	}
	return entries, i
}

// referredLocals marks the local symbols that written relocations refer to, if -x or -X would drop them.
// A section symbol and an offset cannot always stand in: not for a GOT slot, nor for an ARM function's state.
func (l *linker) referredLocals(f *file) []bool {
	if !l.writesRelocs() || l.cfg.Discard != config.DiscardAll && l.cfg.Discard != config.DiscardTemporary {
		return nil
	}
	referred := make([]bool, f.firstGlobal)
	for id := f.firstSec; id < f.endSec; id++ {
		for _, r := range l.inputs[id].rels {
			if index := elf.R_SYM64(r.Info); index < f.firstGlobal {
				referred[index] = true
			}
		}
	}
	return referred
}

// keepsLocal judges a local symbol that is not a section's, and returns its name if it stays.
func (l *linker) keepsLocal(f *file, i uint32, referred bool) (string, bool) {
	sym := &f.syms[i]
	sec := &l.secs[f.sectionOf(i)]
	if sec.Out == 0 && sym.Shndx != uint16(elf.SHN_ABS) {
		// A group's signature may be a symbol of the group section itself.
		shndx := f.shndx(i)
		if !l.keepsGroups() || int(shndx) >= len(f.elf.Sections) || elf.SectionType(f.elf.Sections[shndx].Type) != elf.SHT_GROUP {
			return "", false
		}
		return f.symbolName(i), true
	}
	name := mem.CString(f.strtab, sym.Name)
	temporary, inMerged := strings.HasPrefix(name, ".L"), sec.Flags&elf.SHF_MERGE != 0
	if referred || l.relocatable() && inMerged { // a reference through the section's symbol could name another piece
		return name, true
	}
	switch l.cfg.Discard {
	case config.DiscardAll:
		return name, l.writesRelocs() && strings.HasPrefix(name, "$") // a mapping symbol
	case config.DiscardTemporary:
		return name, !temporary
	case config.DiscardMerged:
		return name, !temporary || !inMerged
	}
	return name, true
}

// localSymbol fills in a local symbol as the output shows it, but for its name, and returns its extended section index.
func (l *linker) localSymbol(sym *elf.Sym64, f *file, index uint32) (extended uint32) {
	if *sym = f.syms[index]; sym.Shndx == uint16(elf.SHN_ABS) {
		return 0
	}
	id := f.sectionOf(index)
	sec, addr := &l.secs[id], l.addressIn(id, sym.Value)
	if addr > sec.Addr+sec.Size && l.inputs[id].kind == frames {
		addr = sec.Addr + sec.Size
	}
	return l.placeSymbol(sym, sec.Out, addr)
}

// putPlainLocals does that for entries as long as they are locals that only move with their sections,
// and returns how many it has done. It calls nothing.
//
//go:noinline
func (l *linker) putPlainLocals(table []elf.Sym64, f *file, entries []symtabEntry) int {
	syms, secs := f.syms[:f.firstGlobal], f.nearSections()
	table = table[:len(entries)]
	for i, e := range entries {
		if int(e.index) >= len(syms) || int(syms[e.index].Shndx) >= len(secs) {
			return i
		}
		from, to := &syms[e.index], &table[i]
		sec := &l.secs[secs[from.Shndx]]
		shndx := l.shndx[sec.Out]
		if shndx-1 >= uint32(elf.SHN_LORESERVE)-1 || sec.Flags&elf.SHF_MERGE != 0 || from.Value > sec.Size || elf.ST_TYPE(from.Info) == elf.STT_TLS {
			return i
		}
		*to = *from
		to.Shndx, to.Value = uint16(shndx), sec.Addr+from.Value
	}
	return len(entries)
}
