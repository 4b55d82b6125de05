package link

import (
	"debug/elf"
	"fmt"
	"sync/atomic"

	"mc/lib/mem"
	"mc/lib/par"
	"mc/mc-ld/arch"
	"mc/mc-ld/config"
)

// scanResult is what the relocations of live sections ask for. Each worker gathers its own.
type scanResult struct {
	needy     []symID // global symbols with needs
	relatives []relativeRun
	indexes   []uint32 // holds the runs' indexes
	symbolic  []loaderSite
	missing   []reference

	usesGOT        bool
	usesLD         bool
	usesIfunc      bool
	staticTLS      bool
	absoluteBranch bool       // to a fixed address, which may be anywhere
	textReloc      *reference // the first reference that the loader must patch in a read-only section
}

// relativeRun lists the relocations of one section that the loader adds the load address to.
type relativeRun struct {
	sec      secID
	unpacked uint32 // how many go into .rela.dyn, once that is sized
	indexes  []uint32
}

// loaderSite is a relocation that needs a symbol or a resolver at load time.
type loaderSite struct {
	sec   secID
	index uint32
}

// reference is a place that refers to a symbol.
type reference struct {
	id     symID
	sec    secID
	offset uint64
}

// scanner scans relocations on one core, and marks what they refer to if sections are being collected.
type scanner struct {
	*linker
	w     *worker
	usual *usualNeeds
	// known holds, by file and then by symbol, the standings that need no second look. While sections are being
	// collected, a symbol has one only once this scanner has marked its section.
	known    [][]standing
	room     mem.Slab[standing]
	gathered []standing // the present file's, when it is scanned whole
	marks    marks      // nil unless sections are being collected
	stack    *par.Stack[secID]
	_        [64]byte // keeps neighbours off this one's cache line
}

func (l *linker) scanRelocations() {
	l.vast = l.isVast()
	usual := l.findUsualNeeds()
	scanners := make([]scanner, len(l.workers))
	for i := range scanners {
		scanners[i] = scanner{linker: l, w: &l.workers[i], usual: usual, known: make([][]standing, len(l.files))}
	}
	if l.cfg.GCSections {
		l.collectGarbage(scanners)
	}
	par.ForWorker(len(l.files), func(worker, i int) {
		s, f := &scanners[worker], l.files[i]
		if s.marks = nil; !l.cfg.GCSections && f.shared == nil {
			s.gathered = l.standings(s.gathered, f)
			s.known[i] = s.gathered
		}
		for id := f.firstSec; id < f.endSec && !l.cfg.GCSections; id++ {
			if id+lookAhead < f.endSec && l.secs[id+lookAhead].Flags&elf.SHF_ALLOC != 0 {
				l.prefetchRelocs(id + lookAhead)
			}
			if l.secs[id].Live {
				s.scanSection(id)
			}
		}
		s.scanFrames(f)
	})
	for i := range l.workers {
		l.gather(&l.workers[i].scan)
	}
	l.reportUndefined()
	l.checkTextRelocs()
}

func (r *scanResult) gather(other *scanResult) {
	r.needy, r.relatives = append(r.needy, other.needy...), append(r.relatives, other.relatives...)
	r.symbolic, r.missing = append(r.symbolic, other.symbolic...), append(r.missing, other.missing...)
	r.usesGOT, r.usesLD, r.staticTLS = r.usesGOT || other.usesGOT, r.usesLD || other.usesLD, r.staticTLS || other.staticTLS
	r.absoluteBranch, r.usesIfunc = r.absoluteBranch || other.absoluteBranch, r.usesIfunc || other.usesIfunc
	if other.textReloc != nil {
		r.noteTextReloc(*other.textReloc)
	}
}

func (r *scanResult) noteTextReloc(at reference) {
	if r.textReloc == nil || at.sec < r.textReloc.sec {
		r.textReloc = &at
	}
}

func (l *linker) checkTextRelocs() {
	if l.textReloc == nil || l.cfg.TextRelocs == config.Yes {
		return
	}
	err := fmt.Errorf("%s: the loader must patch this read-only section (DT_TEXTREL); recompile with -fPIC", l.at(l.textReloc.sec, l.textReloc.offset))
	if l.cfg.TextRelocs == config.No || l.isStaticPIE() || l.cfg.MELF != nil {
		l.log.fail(err)
	} else {
		l.log.warn(err)
	}
}

func usesGOTBase(kind *arch.Reloc) bool {
	return kind.Of == arch.GOTBase || kind.From == arch.FromGOT || kind.From == arch.FromGOTPage
}

func (s *scanner) scanSection(id secID) {
	if in := &s.inputs[id]; len(in.rels) > 0 && in.kind == copied && s.secs[id].Flags&elf.SHF_ALLOC != 0 {
		s.scan(id, 0, len(in.rels))
	}
}

// scan looks at relocations from..to of a section. Nearly all take the short way through the loop.
func (s *scanner) scan(id secID, from, to int) {
	in := &s.inputs[id]
	f, rels, syms, usual, marks := s.files[in.file], in.rels[:to], s.syms, s.usual, s.marks
	if s.known[f.id] == nil {
		s.known[f.id] = s.room.Make(len(f.syms))
	}
	ids, firstGlobal, known := f.ids, f.firstGlobal, s.known[f.id]
	writable := s.secs[id].Flags&elf.SHF_WRITE != 0
	if room := s.w.scan.indexes; writable && cap(room)-len(room) < to-from {
		s.w.scan.indexes = s.w.words.Make(max(to-from, 1024))[:0] // growing by append would copy the earlier runs
	}
	start := len(s.w.scan.indexes)
	for i := from; i < len(rels); i++ {
		if !writable {
			if i += usual.countMet(rels[i:], known); i == len(rels) {
				break
			}
		}
		index, typ := elf.R_SYM64(rels[i].Info), elf.R_TYPE64(rels[i].Info)
		var attrs attr
		var sec secID
		if global := index - firstGlobal; int(global) < len(ids) {
			sym := &syms[ids[global]]
			attrs, sec = attr(atomic.LoadUint32((*uint32)(&sym.attrs))), sym.sec
		} else if index >= firstGlobal {
			s.log.errorf("%s: relocation refers to symbol %d, which does not exist", s.at(id, rels[i].Off), index)
			return
		} else {
			sec, attrs = f.localAttrs(index)
		}
		if marks != nil && marks.add(sec) {
			s.push(sec)
		}
		switch has := attrs.standing(); {
		case typ >= maxRelocTypes:
		case usual.metBy[typ]&has != 0:
			known[index] = has
			continue
		case has != isPlace:
		case usual.relative[typ] && writable:
			s.w.scan.indexes = append(s.w.scan.indexes, uint32(i))
			continue
		case usual.fromGOT[typ]:
			s.w.scan.usesGOT = true
			continue
		case usual.skipsGOT[typ] && fits(rels[i].Off, &s.arch.Relocs[typ], in.data):
			site := &s.w.site
			site.In, site.Out, site.Offset = in.data, nil, rels[i].Off
			if s.skipGOT(site, rels, i) && site.Reloc.From == arch.Place {
				continue
			}
		}
		i += s.scanOne(id, f, rels, i)
	}
	if all := s.w.scan.indexes; len(all) > start {
		s.w.scan.relatives = append(s.w.scan.relatives, relativeRun{sec: id, indexes: all[start:len(all):len(all)]})
	}
}

// scanOne notes what relocation i needs, and returns how many of those after it a rewrite has removed.
func (s *scanner) scanOne(id secID, f *file, rels []elf.Rela64, i int) (skip int) {
	r, site, result := &rels[i], &s.w.site, &s.w.scan
	to := s.refer(f, elf.R_SYM64(r.Info))
	if to.attrs&noticed != 0 {
		s.notice(to.id, id)
	}
	if s.relocatable() {
		return 0
	}
	site.In, site.Out, site.Offset, site.Addend, site.Reloc = s.inputs[id].data, nil, r.Off, r.Addend, s.relocKind(r)
	if !s.checkSite(id, r, site.Reloc, site.In, r.Off) {
		return 0
	}
	if to.attrs&unresolved != 0 && site.Reloc.Of != arch.Nothing {
		result.missing = append(result.missing, reference{to.id, id, r.Off})
	}
	fail := func(reason string) {
		s.log.faultf("%s: relocation %s against `%s' %s", s.at(id, r.Off), s.arch.RelocName(elf.R_TYPE64(r.Info)), s.referentName(to), reason)
	}
	if s.rewrite(site, rels, i, to.attrs); site.Fault != "" {
		fail(site.Fault)
		return 0
	}
	if site.TookNext {
		skip = 1
	}
	kind := site.Reloc
	result.usesGOT, result.usesIfunc = result.usesGOT || usesGOTBase(kind), result.usesIfunc || to.attrs&ifunc != 0
	if wantsTLS := kind.Of >= arch.TPOffset; kind.Of != arch.Nothing && kind.Of != arch.SymbolSize && kind.Of != arch.LDSlots && kind.Of != arch.BlockOffset &&
		wantsTLS != (to.attrs&isTLS != 0) && to.attrs&(undefinedWeak|unresolved|discarded|absolute) == 0 && (wantsTLS || to.id != 0) {
		fail("mixes thread-local and ordinary references and definitions")
		return skip
	}
	switch kind.Of {
	case arch.Call:
		if to.attrs&(preemptible|ifunc) != 0 {
			s.need(to, needsPLT)
			break
		}
		result.absoluteBranch = result.absoluteBranch || to.attrs&absolute != 0
		fallthrough
	case arch.Symbol:
		if reason := s.scanAddress(id, i, kind, to); reason != "" {
			fail(reason)
		}
	case arch.GOTSlot:
		if s.need(to, needsGOT); kind.From == arch.Zero && !kind.LowBits && s.cfg.PIC() {
			fail(s.cannotExpress())
		}
	case arch.TPOffset:
		if s.cfg.Kind == config.Shared && s.isRELWord(kind) {
			if result.staticTLS = true; to.attrs&preemptible != 0 {
				s.need(to, needsDynsym)
			}
			result.symbolic = append(result.symbolic, loaderSite{id, uint32(i)})
			s.notePatch(id, i, to)
		} else if !s.executable() || to.attrs&(imported|undefinedWeak) == imported {
			fail(s.cannotExpress())
		}
	case arch.TPSlot:
		s.need(to, needsTPSlot)
		result.staticTLS = true
		if moves := kind.From == arch.Zero && !kind.LowBits && s.cfg.PIC(); moves && s.isRELWord(kind) {
			result.indexes = append(result.indexes, uint32(i))
			s.notePatch(id, i, to)
		} else if moves {
			fail(s.cannotExpress())
		}
	case arch.GDSlots:
		s.need(to, needsGDSlots)
	case arch.LDSlots:
		result.usesLD = true
	case arch.DescSlots:
		s.need(to, needsDesc)
	}
	return skip
}

// checkSite reports a relocation of unknown type, or one that lies outside its section.
func (l *linker) checkSite(id secID, r *elf.Rela64, kind *arch.Reloc, data []byte, offset uint64) bool {
	switch {
	case kind == nil:
		l.log.errorf("%s: unsupported relocation %s", l.at(id, r.Off), l.arch.RelocName(elf.R_TYPE64(r.Info)))
	case !fits(offset, kind, data):
		l.log.errorf("%s: relocation lies outside its section", l.at(id, r.Off))
	default:
		return true
	}
	return false
}

func (l *linker) cannotExpress() string {
	if l.cfg.Kind == config.Shared {
		return "can not be used when making a shared object; recompile with -fPIC"
	}
	if l.cfg.Kind == config.PIE {
		return "can not be used when making a PIE object; recompile with -fPIE"
	}
	return "can not be used for a symbol of a shared object; recompile with -fPIC"
}

// scanAddress handles a reference to a symbol's address. It returns the reason if there is no way to.
func (s *scanner) scanAddress(id secID, i int, kind *arch.Reloc, to *referent) string {
	result, writable := &s.w.scan, s.secs[id].Flags&elf.SHF_WRITE != 0
	switch s.addressAction(kind, to.attrs, writable) {
	case atLinkTime:
		return ""
	case throughPLT:
		s.need(to, needsPLT|needsAddress)
		return ""
	case throughCopy:
		if s.cfg.NoCopyReloc {
			return "needs a copy relocation, which -z nocopyreloc forbids; recompile with -fPIC"
		}
		if def := s.defs[to.id]; elf.ST_VISIBILITY(s.elfSymbol(def).Other) == elf.STV_PROTECTED {
			return fmt.Sprintf("cannot make a copy relocation for a protected symbol of %s; recompile with -fPIC", s.files[def.file])
		} else if isLabel(s.elfSymbol(def)) {
			return fmt.Sprintf("needs a copy relocation, but %s gives the symbol no type or size; recompile with -fPIC", s.files[def.file])
		}
		s.need(to, needsCopy)
		return ""
	case notExpressed:
		if to.id == 0 && to.attrs&absolute != 0 {
			return "" // as in GNU ld, a bare number then counts from the load address
		}
		if to.attrs&(ifunc|preemptible) == ifunc && kind.From != arch.Zero {
			return "can not reach an ifunc in position-independent output; refer to it through the GOT or the PLT"
		}
		return s.cannotExpress()
	case byRelative:
		result.indexes = append(result.indexes, uint32(i))
	case bySymbol:
		s.need(to, needsDynsym)
		fallthrough
	case byResolver:
		result.symbolic = append(result.symbolic, loaderSite{id, uint32(i)})
	}
	s.notePatch(id, i, to)
	return ""
}

// notePatch notes that the loader applies relocation i of a section.
func (s *scanner) notePatch(id secID, i int, to *referent) {
	if s.secs[id].Flags&elf.SHF_WRITE == 0 {
		s.w.scan.noteTextReloc(reference{to.id, id, s.inputs[id].rels[i].Off})
	}
}

// isRELWord reports whether the loader can add to whatever a relocation stores. That is how position-dependent i386
// code with thread-local variables gets into a shared object.
func (l *linker) isRELWord(kind *arch.Reloc) bool { return !l.arch.Rela && l.isWord(kind) }

func (l *linker) attrsOf(id symID) attr { return attr(atomic.LoadUint32((*uint32)(&l.syms[id].attrs))) }

// setAttrs adds attributes to a symbol from any core, and returns those it had.
func (l *linker) setAttrs(id symID, attrs attr) attr {
	return attr(atomic.OrUint32((*uint32)(&l.syms[id].attrs), uint32(attrs)))
}

func (s *scanner) need(to *referent, needs attr) {
	if to.id == 0 {
		to.file.needLocal(to.index, needs)
	} else if to.attrs&needs != needs && s.setAttrs(to.id, needs)&anyNeeds == 0 {
		s.w.scan.needy = append(s.w.scan.needy, to.id)
	}
}

// notice does what a reference to a symbol with the noticed attribute calls for.
func (s *scanner) notice(id symID, sec secID) {
	if text, ok := s.warnings[id]; ok && s.defs[id].file != s.inputs[sec].file {
		s.log.warnf("%s: %s", s.files[s.inputs[sec].file], text)
	}
	if s.marks != nil && s.attrsOf(id)&seenNoticed == 0 {
		s.setAttrs(id, seenNoticed)
		for _, sec := range s.bounds[id] {
			s.mark(sec)
		}
	}
}
