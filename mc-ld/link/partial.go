package link

import (
	"debug/elf"
	"slices"

	"mc/lib/mem"
	"mc/mc-ld/arch"
	"mc/mc-ld/layout"
)

// This file writes what lets an output be linked again: relocations, for -r and --emit-relocs, and groups.

// eachOutputReloc visits the relocations of a section that are still in the output, with their offsets there.
func (l *linker) eachOutputReloc(id secID, visit func(r *elf.Rela64, offset uint64)) {
	in := &l.inputs[id]
	if in.kind != frames {
		for i := range in.rels {
			visit(&in.rels[i], in.rels[i].Off)
		}
		return
	}
	records, _ := l.recordsOf(id)
	for _, record := range records {
		for i := record.firstRel; record.live && i < record.endRel; i++ {
			visit(&in.rels[i], in.rels[i].Off-uint64(record.offset)+uint64(record.out))
		}
	}
}

// relocCount returns how many of a section's relocations are still in the output.
func (l *linker) relocCount(id secID) (count uint64) {
	if l.inputs[id].kind != frames {
		return uint64(len(l.inputs[id].rels))
	}
	l.eachOutputReloc(id, func(*elf.Rela64, uint64) { count++ })
	return count
}

func (l *linker) countRelocs(out *layout.Output) (count uint64) {
	for i := 0; i < len(out.Members) && out.Type != elf.SHT_NOBITS; i++ {
		count += l.relocCount(out.Members[i])
	}
	return count
}

// relocSectionOf describes the section that holds an output section's relocations.
func (l *linker) relocSectionOf(out *layout.Output, count uint64) fileSection {
	name, kind, size := l.relocSection("", l.arch.Rela)
	header := elf.Section64{
		Type: uint32(kind), Flags: uint64(elf.SHF_INFO_LINK | out.Flags&elf.SHF_GROUP), Size: count * size,
		Info: l.shndx[out.ID], Addralign: l.word(), Entsize: size,
	}
	return fileSection{Section64: header, name: name, chunks: func(offset uint64) (chunks []chunk) {
		first, filled := 0, uint64(0)
		for i, id := range out.Members {
			if filled += l.relocCount(id) * size; filled >= chunkSize || i == len(out.Members)-1 {
				some := out.Members[first : i+1]
				chunks = append(chunks, chunk{offset, filled, func(_ *worker, b []byte) { l.writeMembersRelocs(some, b) }})
				first, offset, filled = i+1, offset+filled, 0
			}
		}
		return chunks
	}}
}

func (l *linker) writeMembersRelocs(members []secID, out []byte) {
	for i, id := range members {
		if i+2*lookAhead < len(members) {
			mem.Prefetch(l.inputs[members[i+2*lookAhead]:][:1])
			l.prefetchRelocs(members[i+lookAhead])
			if f := l.files[l.inputs[members[i+lookAhead]].file]; len(f.syms) < 64 { // the rest of a larger one will follow
				mem.Prefetch(f.syms)
				mem.Prefetch(f.secs)
				mem.Prefetch(f.symtab.localIndexes)
				mem.PrefetchEach(l.details, f.ids)
				mem.Prefetch(l.secs[f.firstSec:f.endSec])
			}
		}
		out = l.writeRelocs(id, out)
	}
}

// outputSymbol returns the symbol and the addend that a relocation has in the output.
// A local symbol that is not in the table gives way to its output section's symbol. The index is 0 for what is gone.
func (l *linker) outputSymbol(f *file, r *elf.Rela64) (index uint32, addend int64, ok bool) {
	index = elf.R_SYM64(r.Info)
	switch {
	case index == 0:
		return 0, r.Addend, true
	case int(index) >= len(f.syms):
		return 0, 0, false
	case index >= f.firstGlobal:
		index = l.details[f.ids[index-f.firstGlobal]].symtab
		return index, r.Addend, index != 0
	case f.symtab.localIndexes[index] != 0:
		return f.symtab.localIndexes[index], r.Addend, true
	}
	to := l.locate(f, index, r.Addend)
	if twin := l.keptTwin(f, f.shndx(index)); to.attrs&discarded != 0 && twin != 0 {
		to.symbol = symbol{addr: l.addr(twin) + f.syms[index].Value, sec: twin}
	}
	switch {
	case to.attrs&discarded != 0:
		return 0, 0, false
	case to.sec == 0:
		return 0, int64(to.addr) + r.Addend, true
	}
	out := l.layout.ByID[l.secs[to.sec].Out]
	holder := &l.sections[l.shndx[out.ID]]
	return holder.symbol, int64(to.addr-holder.Addr) + r.Addend, true
}

// writeRelocs writes a section's relocations at the start of out, and returns the rest.
func (l *linker) writeRelocs(id secID, out []byte) []byte {
	f, size := l.files[l.inputs[id].file], l.enc.RelocSize(l.arch.Rela)
	l.eachOutputReloc(id, func(r *elf.Rela64, offset uint64) {
		written := elf.Rela64{Off: l.addr(id) + offset}
		if index, addend, ok := l.outputSymbol(f, r); ok {
			written.Info, written.Addend = elf.R_INFO(index, elf.R_TYPE64(r.Info)), addend
			if !l.relocatable() {
				l.followRewrite(id, r, &written)
			}
		} else if l.relocatable() && l.secs[id].Flags&elf.SHF_ALLOC != 0 && l.inputs[id].kind != frames && l.sectionName(id) != ".gcc_except_table" {
			l.log.faultf("%s: relocation refers to a discarded section", l.at(id, r.Off))
		}
		l.enc.PutReloc(out, &written, l.arch.Rela)
		out = out[size:]
	})
	return out
}

// followRewrite makes an emitted relocation describe code that no longer goes through the GOT.
func (l *linker) followRewrite(id secID, r, written *elf.Rela64) {
	in, kind := &l.inputs[id], l.relocKind(r)
	if kind == nil || kind.Of != arch.GOTSlot || !fits(r.Off, kind, in.data) || l.secs[id].Flags&elf.SHF_ALLOC == 0 {
		return
	}
	site := arch.Site{In: in.data, Offset: r.Off, Addend: r.Addend, Reloc: kind}
	l.rewrite(&site, []elf.Rela64{*r}, 0, l.refer(l.files[in.file], elf.R_SYM64(r.Info)).attrs)
	if site.Reloc.Type != 0 {
		written.Off += site.Offset - r.Off
		written.Info = elf.R_INFO(elf.R_SYM64(written.Info), site.Reloc.Type)
	}
}

// adjustAddends stands in for relocate under -r. Where the output is REL, it stores the addends that have changed.
func (l *linker) adjustAddends(p *patch, rels []elf.Rela64) {
	for i := 0; i < len(rels) && !l.arch.Rela; i++ {
		r, offset := &rels[i], rels[i].Off-p.base
		kind := l.relocKind(r)
		if !l.checkSite(p.sec, r, kind, p.in, offset) || kind.Of == arch.Nothing {
			continue
		}
		field := p.out[offset:]
		if _, addend, _ := l.outputSymbol(p.file, r); implicitAddend(kind, field) != addend {
			if kind.PutAddend != nil {
				kind.PutAddend(field, uint64(addend))
			} else {
				storeField(kind, field, uint64(addend))
			}
			if int32(implicitAddend(kind, field)) != int32(addend) {
				l.log.errorf("%s: the addend %d does not fit relocation %s", l.at(p.sec, r.Off), addend, l.arch.RelocName(elf.R_TYPE64(r.Info)))
			}
		}
	}
}

// outputGroup is a group that -r passes on.
type outputGroup struct {
	file  *file
	group *group
}

// keptGroups lists the groups that still have a member.
func (l *linker) keptGroups() []outputGroup {
	if !l.keepsGroups() {
		return nil
	}
	byFile := make([][]outputGroup, len(l.files))
	l.eachObject(func(_ *worker, f *file) {
		for i := range f.groups {
			if g := &f.groups[i]; !g.lost && slices.ContainsFunc(f.groupWords(g)[1:], func(shndx uint32) bool { return l.has(f.secs[shndx]) }) {
				byFile[f.id] = append(byFile[f.id], outputGroup{f, g})
			}
		}
	})
	return slices.Concat(byFile...)
}

// fillGroups writes the groups' sections, which come first, now that sections and symbols have their numbers.
func (l *linker) fillGroups(groups []outputGroup) {
	l.eachSpan(len(groups), sectionsPerSpan, func(w *worker, from, to int) {
		for i, g := range groups[from:to] {
			old := g.file.groupWords(g.group)
			words := append(w.words.Make(2 * len(old))[:0], old[0])
			for _, shndx := range old[1:] {
				if out := l.secs[g.file.secs[shndx]].Out; out != 0 {
					words = append(words, l.shndx[out])
					if l.sections[l.shndx[out]].relocs != 0 {
						words = append(words, l.sections[l.shndx[out]].relocs)
					}
				}
			}
			signature, _, _ := l.outputSymbol(g.file, &elf.Rela64{Info: elf.R_INFO(g.file.elf.Sections[g.group.shndx].Info, 0)})
			l.sections[1+from+i] = fileSection{name: ".group", chunks: bytesAt(mem.Bytes(words)), Section64: elf.Section64{
				Type: uint32(elf.SHT_GROUP), Size: uint64(4 * len(words)), Link: l.symtab.index, Info: signature, Addralign: 4, Entsize: 4,
			}}
		}
	})
}
