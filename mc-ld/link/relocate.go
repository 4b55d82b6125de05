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
	targets []relocTarget // the file's
	in, out []byte
	addr    uint64      // of out[0]
	plt     uint64      // the address of .plt
	base    uint64      // the offset of in[0] in the section
	strings relocTarget // the mergeable section that the worker's deferred references lead into, or 0
	name    string      // the section's, once it has been needed
	current *elf.Rela64 // the relocation that relocateOne is applying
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

const pageMask = ^uint64(0xfff)

// measure returns a relocation's value, given its operand plus its addend.
func (l *linker) measure(kind *arch.Reloc, value, place uint64) uint64 {
	switch kind.From {
	case arch.Place:
		value -= place
	case arch.AlignedPlace:
		value -= place &^ 3
	case arch.Page:
		value = value&pageMask - place&pageMask
	case arch.FromGOT:
		value -= l.gotBase()
	case arch.FromGOTPage:
		value -= l.gotBase() & pageMask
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
	switch {
	case kind.Field != nil:
		kind.Field.Put(b, value)
	case kind.Put != nil:
		kind.Put(b, value)
	case kind.Size == 1:
		b[0] = byte(value)
	case kind.Size == 2:
		binary.LittleEndian.PutUint16(b, uint16(value))
	case kind.Size == 4:
		binary.LittleEndian.PutUint32(b, uint32(value))
	case kind.Size == 8:
		binary.LittleEndian.PutUint64(b, value)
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
	if l.secs[p.sec].Flags&elf.SHF_ALLOC != 0 {
		if l.inputs[p.sec].kind != frames && l.nameOfPatched(p) != ".gcc_except_table" {
			l.log.faultf("%s: `%s' is defined in a discarded section", l.at(p.sec, p.current.Off), l.referentName(to))
		}
		return false
	}
	if twin := l.keptTwin(p.file, p.file.shndx(to.index)); twin != 0 && to.id == 0 {
		to.addr, to.attrs = l.addr(twin)+p.file.syms[to.index].Value, 0
		return true
	}
	storeField(site.Reloc, p.out[site.Offset:], l.tombstone(p))
	return false
}

// tombstone returns what a debug section holds in place of an address that is not in the output.
func (l *linker) tombstone(p *patch) uint64 {
	if name := l.nameOfPatched(p); name == ".debug_ranges" || name == ".debug_loc" {
		return 1 // a pair of zeros would end the list
	}
	return 0
}

func (l *linker) nameOfPatched(p *patch) string {
	if p.name == "" {
		p.name = l.sectionName(p.sec)
	}
	return p.name
}
