package link

import (
	"debug/elf"
	"math/bits"
	"slices"
	"strings"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/mc-ld/config"
	"mc/mc-ld/order"
)

// attr is a fact about a symbol that decides how references to it are relocated.
type attr uint32

const (
	preemptible   attr = 1 << iota // the loader decides what it refers to
	unresolved                     // nothing defines it, and a reference is an error
	undefinedWeak                  // nothing defines it, so it is 0 unless it is preemptible
	absolute                       // it does not move with the output
	ifunc
	discarded // its section is not in the link
	noticed   // a reference keeps sections alive, or draws a warning
	imported  // a shared object defines it, or may
	exported
	isFunc
	isTLS
	isCopy // the output holds a copy of a shared object's variable

	// These are set while relocations are scanned, from any core.
	needsGOT
	needsPLT
	needsAddress // its PLT entry is its one address
	needsCopy
	needsTPSlot
	needsGDSlots
	needsDesc
	needsDynsym
	seenNoticed

	// A symbol with none of the unusual attributes is simply a place in the output.
	unusual  = preemptible | unresolved | undefinedWeak | absolute | ifunc | discarded | noticed
	anyNeeds = needsGOT | needsPLT | needsAddress | needsCopy | needsTPSlot | needsGDSlots | needsDesc | needsDynsym
)

// symbol is the part of a global symbol that every relocation reads, so it is kept to 16 bytes.
type symbol struct {
	addr  uint64
	sec   secID
	attrs attr
}

// symbolDetail is the rest of it.
type symbolDetail struct {
	value   uint64 // its offset in sec
	slots   uint32 // an index into l.slots, or 0
	dynsym  uint32
	symtab  uint32 // only where relocations are written out
	version uint16
	local   bool // by its visibility or a version script
}

// symbolsPerSpan is how many symbols a worker takes at a time.
const symbolsPerSpan = 8192

// eachSymbol calls body for spans of all global symbols, on all cores.
func (l *linker) eachSymbol(body func(w *worker, from, to symID)) {
	l.eachSpan(len(l.syms), symbolsPerSpan, func(w *worker, from, to int) { body(w, symID(max(from, 1)), symID(to)) })
}

// collectSymbols returns the symbols that keep says yes to, in the order of their definitions.
func (l *linker) collectSymbols(keep func(symID) bool) []symID {
	spans := make([][]symID, (len(l.syms)+symbolsPerSpan-1)/symbolsPerSpan)
	l.eachSymbol(func(_ *worker, from, to symID) {
		var found []symID
		for id := from; id < to; id++ {
			if keep(id) {
				found = append(found, id)
			}
		}
		spans[from/symbolsPerSpan] = found
	})
	return l.inLinkOrder(slices.Concat(spans...))
}

func (l *linker) inLinkOrder(ids []symID) []symID {
	order.ByKey(ids, func(id symID) uint64 { return l.defs[id].order() })
	return ids
}

func (l *linker) bindSymbols() {
	l.reportDuplicates()
	l.disownCommons()
	l.defineSymbols()
	l.readVersionScripts()
	if l.dynamic {
		l.checkSharedNeeds()
	}
	l.syms, l.details = mem.Large[symbol](l.names.Count()), mem.Large[symbolDetail](l.names.Count())
	l.applySymbolVersions()
	report := l.cfg.ReportUndefined.Or(l.executable())
	l.eachSymbol(func(_ *worker, from, to symID) {
		for id := from; id < to; id++ {
			if state := l.states[id]; state.flags&mentioned != 0 {
				l.bind(id, state, report)
			}
		}
	})
	l.allocateCommons()
	l.finishDefinedSymbols()
	l.checkVersionScripts()
	for _, name := range l.cfg.RequireDefined {
		if l.states[l.names.Find(name)].rank == undefined {
			l.log.errorf("required symbol `%s' is not defined", name)
		}
	}
}

func (l *linker) bind(id symID, state symbolState, report bool) {
	s, ref := &l.syms[id], l.defs[id]
	f := l.files[ref.file]
	sym := &f.syms[ref.index]
	switch elf.ST_TYPE(sym.Info) {
	case elf.STT_FUNC:
		s.attrs = isFunc
	case elf.STT_GNU_IFUNC:
		s.attrs = isFunc
		if state.rank > sharedDef {
			s.attrs |= ifunc
		}
	case elf.STT_TLS:
		s.attrs = isTLS
	}
	switch {
	case state.rank == undefined || state.rank == sharedDef && state.flags&ownOnly != 0:
		s.attrs |= l.undefinedAttrs(id, state, report)
		return
	case state.rank == sharedDef:
		s.attrs |= imported | preemptible
		if f.isUntypedCode(sym) {
			s.attrs |= isFunc
		}
		return
	case sym.Shndx == uint16(elf.SHN_ABS):
		s.attrs, s.addr = s.attrs|absolute, sym.Value
	case state.rank == commonDef || f == l.own:
	default:
		s.sec, l.details[id].value = f.sectionOf(ref.index), sym.Value
		if s.sec == 0 {
			s.attrs |= discarded
		}
	}
	l.details[id].local = l.details[id].local || state.flags&hidden != 0
	if !l.relocatable() {
		s.attrs |= l.exportAttrs(id, state, f, sym)
	}
}

func (l *linker) undefinedAttrs(id symID, state symbolState, report bool) attr {
	var a attr
	mayImport := l.dynamic && state.flags&ownOnly == 0 && !l.isStaticPIE()
	switch {
	case l.relocatable():
	case state.flags&wanted == 0:
		a = undefinedWeak
		if mayImport && l.cfg.DynamicUndefWeak.Or(true) {
			a |= imported | preemptible
		}
	case state.flags&(ownOnly|lostDef) != 0 || strings.Contains(l.names.Text[id], "@"):
		a = unresolved
	default:
		if report && !slices.Contains(l.cfg.IgnoreUnresolved, l.names.Text[id]) {
			a = unresolved
		}
		a |= undefinedWeak
		if mayImport {
			a |= imported | preemptible
		}
	}
	return a
}

// isStaticPIE reports whether the output relocates itself, with no loader to look symbols up.
func (l *linker) isStaticPIE() bool {
	return l.cfg.Kind == config.PIE && l.cfg.NoInterpreter && len(l.needed) == 0
}

func (l *linker) reportDuplicates() {
	for _, second := range l.duplicates {
		f := l.files[second.file]
		id := f.ids[second.index-f.firstGlobal]
		first := l.defs[id]
		a, b := l.elfSymbol(first), l.elfSymbol(second)
		switch sec := f.sectionOf(second.index); {
		case l.cfg.MultipleDefs:
		case a.Shndx == b.Shndx && a.Value == b.Value && (first.file == second.file || a.Shndx == uint16(elf.SHN_ABS)):
		case sec == 0 && b.Shndx != uint16(elf.SHN_ABS): // in a section that a script discards
		case l.isLinkOnce(first) || l.isLinkOnce(second):
		case elf.ST_BIND(a.Info) == elffile.BindUnique && elf.ST_BIND(b.Info) == elffile.BindUnique:
		default:
			l.log.faultf("%s: multiple definition of `%s'\n  %s: first defined here", l.definedAt(second), l.nameOf(id), l.definedAt(first))
		}
	}
}

// isLinkOnce reports whether a definition is in the forerunner of a section group, as in older i386 start files.
func (l *linker) isLinkOnce(ref symbolRef) bool {
	sec := l.files[ref.file].sectionOf(ref.index)
	return sec != 0 && strings.HasPrefix(l.sectionName(sec), ".gnu.linkonce.")
}

// definedAt returns the place of a definition, with its source line if that is known.
func (l *linker) definedAt(ref symbolRef) string {
	f := l.files[ref.file]
	if sec := f.sectionOf(ref.index); sec != 0 {
		return l.withSourceLine(sec, f.syms[ref.index].Value)
	}
	return f.String()
}

// reserve adds room to the end of a section that has no contents, and returns its offset.
func (l *linker) reserve(id secID, size, align uint64) uint64 {
	sec, log := &l.secs[id], uint8(bits.Len64(align-1))
	offset := mem.AlignUp(sec.Size, 1<<log)
	sec.Size, sec.Align = offset+size, max(sec.Align, log)
	return offset
}

// addressIn returns the address of what lies at an offset in a section's input.
func (l *linker) addressIn(id secID, offset uint64) uint64 {
	if sec := &l.secs[id]; sec.Flags&elf.SHF_MERGE == 0 || l.inputs[id].kind != merged || sec.Out == 0 {
		return sec.Addr + offset
	}
	return l.mergedAddress(id, offset)
}

// settleSymbols brings the addresses of the global symbols up to date with those of the sections.
func (l *linker) settleSymbols() {
	l.eachSymbol(func(_ *worker, from, to symID) {
		for id := from; id < to; id++ {
			switch s := &l.syms[id]; {
			case s.sec == 0:
			case l.secs[s.sec].Out == 0:
				s.attrs |= discarded
			default:
				s.addr = l.addressIn(s.sec, l.details[id].value)
			}
		}
	})
	l.settleDefinedSymbols()
}
