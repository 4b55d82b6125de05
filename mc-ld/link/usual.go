package link

import (
	"debug/elf"
	"slices"

	"mc/lib/mem"
	"mc/mc-ld/arch"
)

// Nearly every relocation needs nothing, or nothing new. This file lets the scan tell those at a glance.

const maxRelocTypes = 2048

// standing is a set of facts about a symbol, any of which may be all that a type of relocation asks for.
type standing uint8

const (
	isPlace standing = 1 << iota // it is simply a place in the output
	hasPLT                       // it is preemptible, and already has a PLT entry,
	hasGOT                       // or a GOT slot
)

func (a attr) standing() (s standing) {
	switch a & (unusual | isTLS) {
	case 0:
		return isPlace
	case preemptible, preemptible | undefinedWeak:
		if a&needsPLT != 0 {
			s = hasPLT
		}
		if a&needsGOT != 0 {
			s |= hasGOT
		}
	}
	return s
}

// usualNeeds is what the scan knows of each type of relocation.
type usualNeeds struct {
	metBy [maxRelocTypes]standing
	// For a symbol that isPlace, the type needs a relative relocation if its section is writable,
	relative [maxRelocTypes]bool
	skipsGOT [maxRelocTypes]bool // or nothing if its instruction allows,
	fromGOT  [maxRelocTypes]bool // or only that there is a GOT to count from
}

func (l *linker) findUsualNeeds() *usualNeeds {
	u := new(usualNeeds)
	for typ := range l.arch.Relocs {
		kind := &l.arch.Relocs[typ]
		switch action := l.addressAction(kind, 0, true); {
		case l.relocatable() || kind.Of == arch.Nothing:
			u.metBy[typ] = isPlace
		case usesGOTBase(kind):
			u.fromGOT[typ] = kind.Rewrite == nil && (kind.Of == arch.GOTBase || kind.Of == arch.Symbol && action == atLinkTime)
		case kind.Of == arch.GOTSlot && (kind.From != arch.Zero || kind.LowBits):
			u.metBy[typ], u.skipsGOT[typ] = hasGOT, l.maySkipGOT(kind)
		case kind.Of != arch.Symbol && kind.Of != arch.Call || kind.Rewrite != nil:
		case action == atLinkTime && kind.Of == arch.Call:
			u.metBy[typ] = isPlace | hasPLT
		case action == atLinkTime:
			u.metBy[typ] = isPlace
		case action == byRelative:
			u.relative[typ] = true
		}
	}
	return u
}

// localAttrs returns the section of a local symbol, and those of its attributes that decide its standing.
func (f *file) localAttrs(index uint32) (secID, attr) {
	switch sec := f.sectionOf(index); {
	case elf.ST_TYPE(f.syms[index].Info) == elf.STT_GNU_IFUNC:
		return sec, ifunc
	case sec == 0:
		return 0, absolute
	default:
		return sec, 0
	}
}

// standings returns the standing of each of a file's symbols, in room. Gathered at once, their misses in the cache overlap.
func (l *linker) standings(room []standing, f *file) []standing {
	mem.PrefetchEach(l.syms, cacheful(f.ids))
	all := slices.Grow(room[:0], len(f.syms))[:len(f.syms)]
	locals, secs := f.syms[:f.firstGlobal], f.nearSections()
	for i := range locals {
		var has standing // the scan looks again at any that has none
		if sym := &locals[i]; int(sym.Shndx) < len(secs) && secs[sym.Shndx] != 0 && elf.ST_TYPE(sym.Info) != elf.STT_GNU_IFUNC {
			has = isPlace
		}
		all[i] = has
	}
	for i, id := range f.ids {
		all[len(locals)+i] = l.attrsOf(id).standing()
	}
	return all
}

// countMet returns how many relocations in a row need nothing that their symbols do not have.
//
//go:noinline
func (u *usualNeeds) countMet(rels []elf.Rela64, known []standing) int {
	metBy := &u.metBy
	for i := range rels {
		index, typ := rels[i].Info>>32, uint32(rels[i].Info)
		if index >= uint64(len(known)) || typ >= maxRelocTypes || metBy[typ]&known[index] == 0 {
			return i
		}
	}
	return len(rels)
}
