package link

import (
	"cmp"
	"debug/elf"
	"math"
	"slices"

	"mc/lib/elffile"
)

// A common symbol asks for zeroed room without being the definition: Fortran's COMMON blocks, and C's "int n;" under
// -fcommon. Those of one name merge into the largest. Any definition with a value takes their place, even one in an
// archive or a shared object, so that the value is not lost.

// commonRoom is what the common symbols of one name ask for.
type commonRoom struct{ size, align uint64 }

// meetCommon resolves a definition where either it or the one so far is common.
func (l *linker) meetCommon(id symID, ref symbolRef, r rank) {
	s, sym, room := &l.states[id], l.elfSymbol(ref), l.commons[id]
	if l.cfg.WarnCommon && min(r, s.rank) >= commonDef {
		l.log.warnf("%s: multiple common of `%s', also in %s", l.files[ref.file], l.nameOf(id), l.files[l.defs[id].file])
	}
	if r == commonDef {
		s.flags |= tentative
		room = commonRoom{max(room.size, sym.Size), max(room.align, min(sym.Value, math.MaxUint32), 1)}
	}
	wins := r > s.rank || r == s.rank && sym.Size > l.elfSymbol(l.defs[id]).Size
	if min(r, s.rank) == sharedDef {
		theirs := ref
		if s.rank == sharedDef {
			theirs = l.defs[id]
		}
		if f := l.files[theirs.file]; f.givesValue(theirs.index) && s.flags&ownOnly == 0 {
			wins = r == sharedDef
			s.flags |= wanted
		} else if elf.ST_TYPE(f.syms[theirs.index].Info) == elf.STT_OBJECT {
			room.size = max(room.size, f.syms[theirs.index].Size) // the library's code will use this copy
		}
	}
	l.commons[id] = room
	if wins {
		s.rank, l.defs[id] = r, ref
	}
}

// givesValue reports whether a shared object's symbol is a strong definition of initialised data.
func (f *file) givesValue(index uint32) bool {
	sym := &f.syms[index]
	return sym.Info == elf.ST_INFO(elf.STB_GLOBAL, elf.STT_OBJECT) && int(sym.Shndx) < len(f.elf.Sections) &&
		elf.SectionType(f.elf.Sections[sym.Shndx].Type) == elf.SHT_PROGBITS
}

// initialises reports whether a member gives a common symbol a real value, as a Fortran BLOCK DATA does.
func (l *linker) initialises(m *member, id symID) bool {
	f := l.read(&l.workers[0], m)
	l.fitSymbols()
	i := slices.Index(f.ids, id)
	return i >= 0 && f.bindings[i].rank() == strongDef && elf.ST_TYPE(f.syms[int(f.firstGlobal)+i].Info) != elf.STT_FUNC
}

func (l *linker) definesCommons() bool {
	define := !l.relocatable()
	for _, s := range l.scripts {
		define = (define || s.ForceCommon) && !s.InhibitCommon
	}
	return l.cfg.DefineCommon.Or(define)
}

// disownCommons implements --no-define-common in a final link: the symbols become references for another module.
func (l *linker) disownCommons() {
	if l.definesCommons() || l.relocatable() {
		return
	}
	for id := range l.commons {
		if s := &l.states[id]; s.rank == commonDef {
			s.rank, s.flags = undefined, s.flags|wanted
		}
	}
}

// allocateCommons gives each common symbol room in the COMMON section of the file whose definition won.
func (l *linker) allocateCommons() {
	if !l.definesCommons() {
		return
	}
	var ids []symID
	for id := range l.commons {
		if l.states[id].rank == commonDef {
			ids = append(ids, id)
		}
	}
	l.inLinkOrder(ids)
	if l.cfg.SortCommon != "" {
		slices.SortStableFunc(ids, func(a, b symID) int {
			if l.cfg.SortCommon == "descending" {
				a, b = b, a
			}
			return cmp.Compare(l.commons[a].align, l.commons[b].align)
		})
	}
	var tlsCommon secID
	for _, id := range ids {
		f, room := l.files[l.defs[id].file], l.commons[id]
		sec := f.common
		switch {
		case room.size > maxSectionSize:
			l.log.errorf("%s: common symbol `%s' is too large", f, l.nameOf(id))
		case l.syms[id].attrs&isTLS != 0:
			sec = l.commonSection(&tlsCommon, ".tcommon", elf.SHF_TLS)
		case l.elfSymbol(l.defs[id]).Shndx == shnLargeCommon: // these go after all that code must reach directly
			sec = l.commonSection(&l.largeCommon, "LARGE_COMMON", elffile.FlagLarge)
		}
		l.syms[id].sec, l.details[id].value = sec, l.reserve(sec, room.size, room.align)
		l.secs[sec].Live = (!l.cfg.GCSections || sec != f.common) && !l.layout.Discards(l.secs[sec].Rule)
	}
}

// commonSection returns the section for an unusual kind of common symbol, which the first of them makes.
func (l *linker) commonSection(id *secID, name string, flags elf.SectionFlag) secID {
	if *id == 0 {
		*id = l.make(name, elf.SHT_NOBITS, elf.SHF_ALLOC|elf.SHF_WRITE|flags, 1, 0)
	}
	return *id
}
