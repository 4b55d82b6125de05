package link

import (
	"debug/elf"
	"strings"

	"mc/lib/mem"
	"mc/lib/target"
	"mc/mc-ld/arch"
)

// This file works round the errata of the Cortex-A53, which package arch describes, by sending an instruction on a
// detour through a pool of thunks.

func (l *linker) fixesErratum() bool { return l.cfg.Fix843419 && l.archID == target.AArch64 }

// addDetours looks at two words in each page of code, or at every word for erratum 835769, which is the same
// wherever the code lies.
func (l *linker) addDetours() {
	everywhere := l.cfg.Fix835769 && l.archID == target.AArch64
	if !l.fixesErratum() && !everywhere {
		return
	}
	type finding struct {
		form   *arch.Thunk
		sec    secID
		offset uint64
	}
	if l.scannedAt == nil {
		l.scannedAt = mem.Large[uint16](len(l.secs))
	}
	const span = 1024
	for _, out := range l.layout.Outputs {
		if !isCode(out.Flags) {
			continue
		}
		found := make([][]finding, len(out.Members)/span+1)
		l.eachSpan(len(out.Members), span, func(_ *worker, from, to int) {
			note := func(form *arch.Thunk, id secID, start, offset uint64) {
				if l.isHost(id) && l.isInstructions(id, start, offset) {
					found[from/span] = append(found[from/span], finding{form, id, offset})
				}
			}
			for _, id := range out.Members[from:to] {
				sec, last := &l.secs[id], l.scannedAt[id]
				if l.scannedAt[id] = uint16(sec.Addr%4096 + 1); l.scannedAt[id] == last {
					continue
				}
				// Starting a page early catches a section that begins between the two words.
				for page := int64((arch.ErratumOffset-sec.Addr)%4096) - 4096; l.cfg.Fix843419 && page < int64(sec.Size); page += 4096 {
					for start := max(page, 0); start <= page+4 && start < int64(len(l.inputs[id].data)); start += 4 {
						if n := arch.Find843419(l.inputs[id].data[start:]); n != 0 {
							note(&arch.Detour843419, id, uint64(start), uint64(start)+uint64(n))
						}
					}
				}
				for start := 0; everywhere && last == 0 && start < len(l.inputs[id].data); start += 4 {
					if arch.Is835769(l.inputs[id].data[start:]) {
						note(&arch.Detour835769, id, uint64(start), uint64(start)+4)
					}
				}
			}
		})
		for _, sites := range found {
			for _, s := range sites {
				l.addDetour(s.form, s.sec, s.offset)
			}
		}
	}
}

func (l *linker) addDetour(form *arch.Thunk, id secID, offset uint64) {
	key, place := thunkKey{form: form, symbol: symbolRef{0, uint32(id)}, offset: offset}, l.addr(id)+offset
	if l.findThunk(key, func(*thunk) bool { return true }) != nil {
		return
	}
	t := l.addThunk(thunk{thunkKey: key, site: site{sec: id, rel: &elf.Rela64{Off: offset}}}, id, place, arch.ARM64Jump.Bits)
	if t == nil {
		l.reportNoDetour(id, offset)
		return
	}
	if l.detours == nil {
		l.detours = map[secID][]*thunk{}
	}
	l.detours[id] = append(l.detours[id], t)
}

func (l *linker) reportNoDetour(id secID, offset uint64) {
	l.log.errorf("%s: there is no room within reach to work round a Cortex-A53 erratum", l.at(id, offset))
}

// divert replaces the instructions of a section that have detours with jumps to them.
func (l *linker) divert(id secID, out []byte) {
	for _, t := range l.detours[id] {
		if place := l.addr(id) + t.rel.Off; withinJump(place, l.entryOf(t)) {
			arch.Divert(out[t.rel.Off:], place, l.entryOf(t))
		} else {
			l.reportNoDetour(id, t.rel.Off)
		}
	}
}

// isInstructions reports whether mapping symbols leave the words from one offset to another, inclusive, as code.
func (l *linker) isInstructions(id secID, from, to uint64) bool {
	f := l.files[l.inputs[id].file]
	isData, latest := false, uint64(0)
	for i := range f.firstGlobal {
		sym := &f.syms[i]
		if sym.Value > to || f.shndx(i) != l.inputs[id].shndx {
			continue
		}
		switch name, _, _ := strings.Cut(mem.CString(f.strtab, sym.Name), "."); {
		case name == "$d" && sym.Value > from:
			return false
		case (name == "$d" || name == "$x") && sym.Value >= latest && sym.Value <= from:
			isData, latest = name == "$d", sym.Value
		}
	}
	return !isData
}

// writeDetour relocates its own copy of the instruction, since another core may be writing the original.
// Neither erratum moves one that depends on where it is.
func (l *linker) writeDetour(w *worker, t *thunk, out []byte) {
	in, offset := &l.inputs[t.sec], t.rel.Off
	p := patch{w: w, sec: t.sec, file: l.files[in.file], in: in.data[offset : offset+4], out: out, addr: l.addr(t.sec) + offset, base: offset}
	copy(out, p.in)
	for i := range in.rels {
		if in.rels[i].Off == offset {
			l.relocate(&p, in.rels[i:i+1])
		}
	}
	t.form.Write(out, l.entryOf(t), p.addr)
}
