package link

import (
	"debug/elf"
	"encoding/binary"

	"mc/mc-ld/arch"
)

// patch is a stretch of a section that is being relocated.
type patch struct {
	w       *worker
	sec     secID
	file    *file
	in, out []byte
	addr    uint64      // of out[0]
	base    uint64      // the offset of in[0] in the section
	name    string      // the section's, once it has been needed
	current *elf.Rela64 // the relocation that relocateOne is applying
}

// shortcut is how a type of relocation is applied when its symbol is an ordinary place.
type shortcut uint8

const (
	noShortcut shortcut = iota
	signed32FromPlace
	signed32
	unsigned32
	word64
	branchStraight
	byTable // Symbol or Call, with no rewriting
)

type shortcuts [maxRelocTypes]shortcut

// chooseShortcuts finds the types that relocate can apply inline, which are all but a few in a hundred.
func (l *linker) chooseShortcuts() {
	for typ := range l.arch.Relocs {
		k := &l.arch.Relocs[typ]
		if k.Of != arch.Symbol && k.Of != arch.Call || k.Rewrite != nil {
			continue
		}
		plain := k.Put == nil && !k.Negate && k.Align == 0
		unchecked := k.Min == 0 && k.Max == 0
		holdsSigned := unchecked || k.Min <= -1<<31 && k.Max >= 1<<31-1
		switch {
		case k.Branch != nil:
			l.shortcuts[typ] = branchStraight
		case plain && k.Size == 4 && k.From == arch.Place && holdsSigned:
			l.shortcuts[typ] = signed32FromPlace
		case plain && k.Size == 4 && k.From == arch.Zero && (unchecked || k.Min <= 0 && k.Max >= 1<<32-1):
			l.shortcuts[typ] = unsigned32
		case plain && k.Size == 4 && k.From == arch.Zero && holdsSigned:
			l.shortcuts[typ] = signed32
		case plain && k.Size == 8 && k.From == arch.Zero:
			l.shortcuts[typ] = word64
		default:
			l.shortcuts[typ] = byTable
		}
	}
}

// relocate applies relocations. Whatever the shortcuts cannot finish, errors included, goes to relocateOne.
func (l *linker) relocate(p *patch, rels []elf.Rela64) {
	if l.relocatable() {
		l.adjustAddends(p, rels)
		return
	}
	f, out, syms, secs, le := p.file, p.out[:len(p.in)], l.syms, l.secs, binary.LittleEndian
	ids, firstGlobal := f.ids, f.firstGlobal
	for i := 0; i < len(rels); i++ {
		r := &rels[i]
		index, typ, offset := elf.R_SYM64(r.Info), elf.R_TYPE64(r.Info), r.Off-p.base
		how, value := noShortcut, uint64(r.Addend)
		if typ < maxRelocTypes && offset < uint64(len(out)) {
			how = l.shortcuts[typ]
		}
		if global := index - firstGlobal; int(global) < len(ids) {
			sym := &syms[ids[global]]
			if value += sym.addr; sym.attrs&unusual != 0 {
				how = noShortcut
			}
		} else if index < firstGlobal && !f.hasIfunc {
			id, sym := f.sectionOf(index), &f.syms[index]
			switch sec := &secs[id]; {
			case sec.Out == 0:
				how = noShortcut
			case sec.Flags&elf.SHF_MERGE == 0:
				value += sec.Addr + sym.Value
			case elf.ST_TYPE(sym.Info) == elf.STT_SECTION:
				value = l.mergedAddress(id, sym.Value+value)
			default:
				value += l.mergedAddress(id, sym.Value)
			}
		} else {
			how = noShortcut
		}
		switch room := uint64(len(out)) - offset; how {
		case signed32FromPlace:
			value -= p.addr + offset
			fallthrough
		case signed32:
			if int64(value) == int64(int32(value)) && room >= 4 {
				le.PutUint32(out[offset:], uint32(value))
				continue
			}
		case unsigned32:
			if value>>32 == 0 && room >= 4 {
				le.PutUint32(out[offset:], uint32(value))
				continue
			}
		case word64:
			if room >= 8 {
				le.PutUint64(out[offset:], value)
				continue
			}
		case branchStraight:
			if k := &l.arch.Relocs[typ]; room >= uint64(k.Size) && k.Branch.TryStraight(out[offset:], p.addr+offset, value) {
				continue
			}
		case byTable:
			if k := &l.arch.Relocs[typ]; room >= uint64(k.Size) && l.store(k, out[offset:], l.measure(k, value, p.addr+offset)) {
				continue
			}
		}
		i += l.relocateOne(p, rels, i)
	}
}

// relocateOne applies any relocation, and returns how many of those after it a rewrite has removed.
func (l *linker) relocateOne(p *patch, rels []elf.Rela64, i int) (skip int) {
	r, site := &rels[i], &p.w.site
	site.In, site.Out, site.Offset, site.Addend, site.Reloc = p.in, p.out, r.Off-p.base, r.Addend, l.relocKind(r)
	if !l.checkSite(p.sec, r, site.Reloc, p.in, site.Offset) || site.Reloc.Of == arch.Nothing {
		return 0
	}
	if index := elf.R_SYM64(r.Info); int(index) >= len(p.file.syms) {
		l.log.errorf("%s: relocation refers to symbol %d, which does not exist", l.at(p.sec, r.Off), index)
		return 0
	}
	p.current = r
	to := l.locate(p.file, elf.R_SYM64(r.Info), r.Addend)
	flags := l.secs[p.sec].Flags
	if to.attrs&discarded != 0 && !l.replaceDiscarded(p, site, to) {
		return 0
	}
	if flags&elf.SHF_ALLOC != 0 {
		if l.rewrite(site, rels, i, to.attrs); site.TookNext {
			skip = 1
		}
	}
	kind, operand := site.Reloc, to.addr
	if kind.Branch != nil {
		l.putBranch(p, site)
		return skip
	}
	switch kind.Of {
	case arch.Nothing, arch.DescMarker:
		return skip
	case arch.Call:
		if s := l.slotsOf(to); s.needs&needsPLT != 0 {
			operand = l.pltAddress(s)
		}
	case arch.Symbol:
		if flags&elf.SHF_ALLOC != 0 && to.attrs&preemptible != 0 && l.addressAction(kind, to.attrs, flags&elf.SHF_WRITE != 0) == bySymbol {
			storeField(kind, p.out[site.Offset:], uint64(site.Addend)) // REL keeps the addend here
			return skip
		}
	case arch.GOTSlot:
		operand = l.gotAddress(l.slotsOf(to).got)
	case arch.GOTBase:
		operand = l.gotBase()
	case arch.SymbolSize:
		if operand = p.file.syms[to.index].Size; to.id != 0 {
			operand = l.elfSymbol(l.defs[to.id]).Size
		}
	case arch.TPOffset:
		if l.executable() {
			operand -= l.tp
		} else if operand -= l.tls.Vaddr; to.attrs&preemptible != 0 { // the loader adds the rest
			operand = 0
		}
	case arch.DTPOffset:
		operand -= l.tls.Vaddr
	case arch.BlockOffset:
		operand = l.tls.Vaddr - l.tp
	case arch.TPSlot:
		operand = l.gotAddress(l.slotsOf(to).tp)
	case arch.GDSlots:
		operand = l.gotAddress(l.slotsOf(to).gd)
	case arch.LDSlots:
		operand = l.gotAddress(l.ldSlots)
	case arch.DescSlots:
		operand = l.gotAddress(l.slotsOf(to).desc)
	}
	l.put(p, site, to, l.measure(kind, operand+uint64(site.Addend), p.addr+site.Offset))
	return skip
}

// measure returns a relocation's value, given its operand plus its addend.
func (l *linker) measure(kind *arch.Reloc, value, place uint64) uint64 {
	const page = ^uint64(0xfff)
	switch kind.From {
	case arch.Place:
		value -= place
	case arch.AlignedPlace:
		value -= place &^ 3
	case arch.Page:
		value = value&page - place&page
	case arch.FromGOT:
		value -= l.gotBase()
	case arch.FromGOTPage:
		value -= l.gotBase() & page
	case arch.StaticBase:
		value -= l.staticBase()
	}
	if kind.Negate {
		value = -value
	}
	if !l.arch.Is64 {
		value = uint64(int32(value))
	}
	return value
}

func inRange(kind *arch.Reloc, value uint64) bool {
	if kind.Fits != nil {
		return kind.Fits(int64(value))
	}
	return kind.Min == 0 && kind.Max == 0 || int64(value) >= kind.Min && int64(value) <= kind.Max
}

// store writes a value into its field, if it fits.
func (l *linker) store(kind *arch.Reloc, b []byte, value uint64) bool {
	if !inRange(kind, value) || value&uint64(kind.Align) != 0 {
		return false
	}
	storeField(kind, b, value)
	return true
}

func storeField(kind *arch.Reloc, b []byte, value uint64) {
	if kind.Put != nil {
		kind.Put(b, value)
		return
	}
	for i := range b[:kind.Size] {
		b[i] = byte(value >> (8 * i))
	}
}

// put stores a relocation's value, or says why it cannot.
func (l *linker) put(p *patch, site *arch.Site, to *referent, value uint64) {
	kind := site.Reloc
	if l.store(kind, p.out[site.Offset:], value) {
		return
	}
	distance := (kind.Of == arch.Symbol || kind.Of == arch.Call) && kind.From != arch.Zero
	if to.attrs&undefinedWeak != 0 && (distance || kind.Of == arch.TPOffset || kind.Of == arch.DTPOffset) {
		storeField(kind, p.out[site.Offset:], 0) // address 0 is out of reach, and code that checks first never gets here
		return
	}
	where, name := l.at(p.sec, p.current.Off), l.arch.RelocName(elf.R_TYPE64(p.current.Info))
	if inRange(kind, value) {
		l.log.faultf("%s: relocation %s against `%s' needs an address aligned to %d bytes", where, name, l.referentName(to), int(kind.Align)+1)
	} else if kind.Fits != nil {
		l.log.faultf("%s: relocation %s against `%s' is out of range: the instruction cannot hold %d", where, name, l.referentName(to), int64(value))
	} else {
		l.log.faultf("%s: relocation %s against `%s' is out of range: %d is not in [%d, %d]", where, name, l.referentName(to), int64(value), kind.Min, kind.Max)
	}
}

// replaceDiscarded deals with a reference to something that is not in the output.
// It returns true if it has found a stand-in, which is then to be relocated against.
func (l *linker) replaceDiscarded(p *patch, site *arch.Site, to *referent) bool {
	if p.name == "" {
		p.name = l.sectionName(p.sec)
	}
	if l.secs[p.sec].Flags&elf.SHF_ALLOC != 0 {
		if l.inputs[p.sec].kind != frames && p.name != ".gcc_except_table" {
			l.log.faultf("%s: `%s' is defined in a discarded section", l.at(p.sec, p.current.Off), l.referentName(to))
		}
		return false
	}
	if twin := l.keptTwin(p.file, p.file.shndx(to.index)); twin != 0 && to.id == 0 {
		to.addr, to.attrs = l.addr(twin)+p.file.syms[to.index].Value, 0
		return true
	}
	dead := uint64(0)
	if p.name == ".debug_ranges" || p.name == ".debug_loc" {
		dead = 1 // a pair of zeros would end the list
	}
	storeField(site.Reloc, p.out[site.Offset:], dead)
	return false
}
