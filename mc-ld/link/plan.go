package link

import (
	"debug/elf"
	"encoding/binary"

	"mc/mc-ld/arch"
	"mc/mc-ld/config"
)

// A relocation is looked at twice: scanning notes what it needs, such as a GOT slot, and writing applies it.
// Both take the same decisions, from the functions in this file.

// referent is the symbol that a relocation refers to, local or global.
type referent struct {
	symbol
	id    symID  // 0 for a local symbol
	file  *file  // the file of the relocation,
	index uint32 // and the symbol's index there
}

// refer looks up symbol index of a file. Its address is filled in only by locate.
// Both are small enough to inline, so that the result is filled in where it lies: copying it stalls the processor.
func (l *linker) refer(f *file, index uint32) *referent {
	to := &referent{file: f, index: index}
	l.lookUp(to)
	return to
}

// locate is refer with the symbol's address.
func (l *linker) locate(f *file, index uint32, addend int64) *referent {
	to := &referent{file: f, index: index}
	l.lookUpAddress(to, addend)
	return to
}

func (l *linker) lookUp(to *referent) {
	f, index := to.file, to.index
	if index >= f.firstGlobal {
		to.id = f.ids[index-f.firstGlobal]
		to.addr, to.sec, to.attrs = l.syms[to.id].addr, l.syms[to.id].sec, l.attrsOf(to.id)
		return
	}
	sym := &f.syms[index]
	switch to.sec = f.sectionOf(index); {
	case sym.Shndx == uint16(elf.SHN_ABS) || index == 0:
		to.attrs, to.addr = absolute, sym.Value
	case to.sec == 0:
		to.attrs = discarded
	case l.secs[to.sec].Flags&elf.SHF_TLS != 0:
		to.attrs = isTLS
	}
	switch elf.ST_TYPE(sym.Info) {
	case elf.STT_FUNC:
		to.attrs |= isFunc
	case elf.STT_GNU_IFUNC:
		to.attrs |= isFunc | ifunc
	}
}

// lookUpAddress takes a section symbol to stand for the place that the addend names,
// which matters where merging has moved a section's pieces apart.
func (l *linker) lookUpAddress(to *referent, addend int64) {
	if l.lookUp(to); to.id != 0 || to.sec == 0 {
		return
	}
	switch sym := &to.file.syms[to.index]; {
	case l.secs[to.sec].Out == 0:
		to.attrs |= discarded
	case elf.ST_TYPE(sym.Info) == elf.STT_SECTION:
		to.addr = l.addressIn(to.sec, sym.Value+uint64(addend)) - uint64(addend)
	case to.attrs&ifunc != 0 && l.slotsOf(to).needs&needsAddress != 0:
		to.addr = l.pltAddress(l.slotsOf(to))
	default:
		to.addr = l.addressIn(to.sec, sym.Value)
	}
}

func (l *linker) referentName(to *referent) string { return l.pretty(to.file.symbolName(to.index)) }

// relocKind returns the description of a relocation's type, or nil if it is unknown.
func (l *linker) relocKind(r *elf.Rela64) *arch.Reloc {
	if typ := elf.R_TYPE64(r.Info); int(typ) < len(l.arch.Relocs) && l.arch.Relocs[typ].Of != arch.Unknown {
		return &l.arch.Relocs[typ]
	}
	return nil
}

// fits reports whether a relocation's field lies inside its section.
func fits(offset uint64, kind *arch.Reloc, data []byte) bool {
	return offset <= uint64(len(data)) && uint64(kind.Size) <= uint64(len(data))-offset
}

func implicitAddend(kind *arch.Reloc, b []byte) int64 {
	if kind.Addend != nil {
		return kind.Addend(b)
	}
	switch kind.Size {
	case 1:
		return int64(int8(b[0]))
	case 2:
		return int64(int16(binary.LittleEndian.Uint16(b)))
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(b)))
	case 8:
		return int64(binary.LittleEndian.Uint64(b))
	}
	return 0
}

// goal returns how far the code around a reference may be simplified.
func (l *linker) goal(kind *arch.Reloc, attrs attr) arch.Goal {
	switch kind.Of {
	case arch.GOTSlot:
		switch {
		case attrs&(preemptible|undefinedWeak|absolute|ifunc|unresolved|discarded) != 0:
		case l.cfg.NoRelax && !l.isStaticPIE(): // which runs before it has relocated its GOT
		case l.vast && attrs&isFunc == 0:
		case l.cfg.PIC():
			return arch.Direct
		default:
			return arch.DirectFixed
		}
	case arch.TPSlot, arch.GDSlots, arch.LDSlots, arch.DescSlots, arch.DescMarker:
		switch {
		case !l.executable() || l.cfg.NoRelax && len(l.needed) > 0:
		case attrs&preemptible == 0 || kind.Of == arch.LDSlots:
			return arch.LocalExec
		case kind.Of != arch.TPSlot:
			return arch.InitialExec
		}
	}
	return arch.AsIs
}

// action is how a reference to a symbol's address gets its value.
type action uint8

const (
	atLinkTime   action = iota
	byRelative          // the loader adds the load address
	bySymbol            // the loader looks the symbol up
	byResolver          // the loader calls the ifunc's resolver
	throughPLT          // the function's PLT entry becomes its address
	throughCopy         // the variable is copied into the executable
	notExpressed        // position-independent output cannot express it
)

// isWord reports whether a relocation stores a whole address, as the loader's relocations do.
func (l *linker) isWord(kind *arch.Reloc) bool {
	return kind.From == arch.Zero && kind.IsNumber() && uint64(kind.Size) == l.word()
}

// loaderMeasures reports whether a relocation stores a distance that the loader can work out.
func (l *linker) loaderMeasures(kind *arch.Reloc) bool {
	return l.arch.Dynamic.Distance != 0 && kind == &l.arch.Relocs[l.arch.Dynamic.Distance]
}

func (l *linker) addressAction(kind *arch.Reloc, attrs attr, writable bool) action {
	word := l.isWord(kind)
	moves := kind.From == arch.Zero && !kind.LowBits && l.cfg.PIC() // the value depends on the load address
	switch {
	case attrs&preemptible != 0:
		switch {
		case word && (writable || l.cfg.Kind == config.Shared || moves && attrs&undefinedWeak == 0):
			return bySymbol
		case l.loaderMeasures(kind) && (l.cfg.Kind == config.Shared || attrs&isFunc != 0 && l.arch.PLT.NeedsGOTBase):
			return bySymbol
		case l.cfg.Kind == config.Shared:
			return notExpressed
		case attrs&undefinedWeak != 0 && l.cfg.PIC() && l.arch.Is64 && kind.From != arch.Zero && !isCall(kind):
			return notExpressed // no distance leads to null wherever the program is loaded
		case attrs&undefinedWeak != 0:
			return atLinkTime
		case moves, attrs&isFunc != 0 && l.arch.PLT.NeedsGOTBase:
			return notExpressed
		case attrs&isFunc != 0:
			return throughPLT
		case l.cfg.NoCopyReloc && word:
			return bySymbol
		}
		return throughCopy
	case attrs&(undefinedWeak|unresolved|discarded) != 0:
		return atLinkTime
	case attrs&absolute != 0:
		if kind.From != arch.Zero && l.cfg.PIC() && kind.Of != arch.Call {
			return notExpressed
		}
		return atLinkTime
	case moves && !word:
		return notExpressed
	case attrs&ifunc != 0 && moves:
		return byResolver
	case attrs&ifunc != 0 && l.arch.PLT.NeedsGOTBase:
		return notExpressed
	case attrs&ifunc != 0:
		return throughPLT
	case moves:
		return byRelative
	}
	return atLinkTime
}

// rewrite fills in site for relocation i, and lets the architecture simplify the code around it.
func (l *linker) rewrite(site *arch.Site, rels []elf.Rela64, i int, attrs attr) {
	if site.TookNext, site.Fault = false, ""; site.Reloc.Rewrite == nil {
		return
	}
	if site.ToNext = 0; i+1 < len(rels) {
		site.ToNext = rels[i+1].Off - rels[i].Off
	}
	site.Stacked = i > 0 && rels[i-1].Off == rels[i].Off
	site.Reloc.Rewrite(site, l.goal(site.Reloc, attrs))
}

func isCall(kind *arch.Reloc) bool { return kind.Of == arch.Call || kind.Branch != nil }

// maySkipGOT reports whether a relocation's code may be rewritten to name its symbol, whichever place that is.
func (l *linker) maySkipGOT(kind *arch.Reloc) bool {
	return kind.Of == arch.GOTSlot && kind.Rewrite != nil && !l.vast
}

// skipGOT tries that for relocation i, given a site that says where it lies.
func (l *linker) skipGOT(site *arch.Site, rels []elf.Rela64, i int) bool {
	site.Addend, site.Reloc = rels[i].Addend, &l.arch.Relocs[elf.R_TYPE64(rels[i].Info)]
	l.rewrite(site, rels, i, 0)
	return site.Reloc.Of == arch.Symbol && !site.TookNext && site.Fault == ""
}
