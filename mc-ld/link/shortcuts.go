package link

import (
	"debug/elf"
	"encoding/binary"

	"mc/lib/mem"
	"mc/mc-ld/arch"
	"mc/mc-ld/intern"
)

// All but a few relocations in a hundred are of a simple type and have a plain target. This file applies those.
// Whatever it cannot finish, errors included, goes to relocateOne.

// shortcut is how a type of relocation is applied when its target is plain.
type shortcut struct {
	way       way
	fromPlace int8   // all ones if the place is subtracted
	defers    bool   // it is an unsigned number32, as references to debug strings are
	calls     bool   // it takes a PLT entry for its symbol
	bias      uint32 // what brings the least value of a number32 to 0
}

type shortcuts [maxRelocTypes]shortcut

type way uint8

const (
	noShortcut way = iota
	number32
	number64
	branchStraight
	byTable  // Symbol or Call, with no rewriting
	skipsGOT // if the instruction allows
)

func (l *linker) chooseShortcuts() {
	l.shortcuts = new(shortcuts)
	for typ := range l.arch.Relocs {
		k, s := &l.arch.Relocs[typ], &l.shortcuts[typ]
		if l.maySkipGOT(k) {
			s.way = skipsGOT
		}
		if k.Of != arch.Symbol && k.Of != arch.Call || k.Rewrite != nil {
			continue
		}
		plain := k.IsNumber() && k.Align == 0
		unchecked := k.Min == 0 && k.Max == 0
		holdsSigned := unchecked || k.Min <= -1<<31 && k.Max >= 1<<31-1
		switch {
		case k.Branch != nil:
			s.way = branchStraight
		case plain && k.Size == 4 && k.From == arch.Place && holdsSigned:
			*s = shortcut{way: number32, fromPlace: -1, bias: 1 << 31}
		case plain && k.Size == 4 && k.From == arch.Zero && (unchecked || k.Min <= 0 && k.Max >= 1<<32-1):
			*s = shortcut{way: number32, defers: true}
		case plain && k.Size == 4 && k.From == arch.Zero && holdsSigned:
			*s = shortcut{way: number32, bias: 1 << 31}
		case plain && k.Size == 8 && k.From == arch.Zero:
			s.way = number64
		default:
			s.way = byTable
		}
		s.calls = k.Of == arch.Call
		l.addForm(typ, k)
	}
}

// relocate applies relocations.
func (l *linker) relocate(p *patch, rels []elf.Rela64) {
	if l.relocatable() {
		l.adjustAddends(p, rels)
		return
	}
	p.targets, p.plt = p.file.targets, l.addr(l.made.plt)
	instructions := l.forms != nil && l.secs[p.sec].Flags&elf.SHF_EXECINSTR != 0
	for i := 0; i < len(rels); i++ {
		if instructions {
			i += p.putInstructions(rels[i:], l.forms)
		} else {
			i += p.putNumbers(rels[i:], l.shortcuts)
		}
		if i < len(rels) && !l.takeShortcut(p, rels, i) {
			i += l.relocateOne(p, rels, i)
		}
	}
	if p.strings != 0 {
		l.relocateStrings(p)
	}
}

// putNumbers applies relocations for as long as they store plain numbers, and returns how many it has applied.
// It calls nothing and keeps little at hand, so that all of that stays in registers.
//
//go:noinline
func (p *patch) putNumbers(rels []elf.Rela64, shortcuts *shortcuts) int {
	out := p.out[:len(p.in)]
	for i := range rels {
		r := &rels[i]
		index, typ, offset := r.Info>>32, uint32(r.Info), r.Off-p.base
		if index >= uint64(len(p.targets)) || typ >= maxRelocTypes || offset >= uint64(len(out)) || offset+4 > uint64(len(out)) {
			return i
		}
		s, t := &shortcuts[typ], p.targets[index]
		switch {
		case t.isPlain():
		case t >= firstPLT && s.calls:
			t += relocTarget(p.plt) - firstPLT
		default:
			d := &p.w.deferred
			if t != p.strings || !s.defers || d.count >= maxDeferred {
				return i
			}
			d.offsets[d.count], d.addends[d.count], d.infos[d.count] = offset, uint64(r.Addend), r.Info
			d.count++
			continue
		}
		value := uint64(t) + uint64(r.Addend) - (p.addr+offset)&uint64(s.fromPlace)
		if s.way == number32 && (value+uint64(s.bias))>>32 == 0 {
			binary.LittleEndian.PutUint32(out[offset:offset+4:len(out)], uint32(value))
		} else if s.way == number64 && offset+8 <= uint64(len(out)) {
			binary.LittleEndian.PutUint64(out[offset:offset+8:len(out)], value)
		} else {
			return i
		}
	}
	return len(rels)
}

// takeShortcut applies relocation i, which putNumbers has stopped at, if that too is simple.
func (l *linker) takeShortcut(p *patch, rels []elf.Rela64, i int) bool {
	r := &rels[i]
	index, typ, offset := elf.R_SYM64(r.Info), elf.R_TYPE64(r.Info), r.Off-p.base
	if int(index) >= len(p.file.targets) || int(typ) >= len(l.arch.Relocs) {
		return false
	}
	s, kind, t := l.shortcuts[typ], &l.arch.Relocs[typ], p.file.targets[index]
	if s.way == noShortcut || !fits(offset, kind, p.in) {
		return false
	}
	value := uint64(t) + uint64(r.Addend)
	switch {
	case t.isPlain():
	case t == gone && l.secs[p.sec].Flags&elf.SHF_ALLOC == 0:
		storeField(kind, p.out[offset:], l.tombstone(p))
		return true
	case t >= firstPLT && s.calls:
		value += p.plt - uint64(firstPLT)
	case t < firstMerge || t >= firstPLT || s.way == skipsGOT:
		return false
	default:
		m := &l.merges[t-firstMerge]
		if t == p.strings {
			l.relocateStrings(p)
		} else if p.strings == 0 && len(m.pieces) > 16 && s.defers {
			p.strings = t
		}
		piece, inside := m.pieceAt(uint64(r.Addend))
		value = l.pieceAddress(piece) + inside
	}
	switch s.way {
	case branchStraight:
		return kind.Branch.TryStraight(p.out[offset:], p.addr+offset, value)
	case skipsGOT:
		site := &p.w.site
		site.In, site.Out, site.Offset = p.in, p.out, offset
		if l.secs[p.sec].Flags&elf.SHF_ALLOC == 0 || !l.skipGOT(site, rels, i) {
			return false
		}
		kind, offset, value = site.Reloc, site.Offset, uint64(t)+uint64(site.Addend)
	}
	return l.store(kind, p.out[offset:], l.measure(kind, value, p.addr+offset))
}

const maxDeferred = 256

// deferredStrings holds 32-bit references into one mergeable section. .debug_info has millions, in no order,
// and each misses the cache. Resolved together in short loops, the misses overlap.
type deferredStrings struct {
	count                   uint
	offsets, infos, addends [maxDeferred]uint64
	pieces                  [maxDeferred]intern.ID
}

func (l *linker) relocateStrings(p *patch) {
	d, m := &p.w.deferred, &l.merges[p.strings-firstMerge]
	pieces := d.pieces[:d.count]
	d.count = 0
	m.piecesAt(pieces, d.addends[:len(pieces)])
	mem.PrefetchEach(l.homes, pieces)
	for i := 0; i < len(pieces); i++ {
		if i += l.putPieces(p.out, pieces[i:], d.offsets[i:]); i < len(pieces) {
			l.relocateOne(p, []elf.Rela64{{Off: p.base + d.offsets[i], Info: d.infos[i], Addend: int64(d.addends[i])}}, 0)
		}
	}
}

// putPieces stores the addresses of pieces at the offsets, until one is 0 or does not fit, and returns how many it has.
//
//go:noinline
func (l *linker) putPieces(out []byte, pieces []intern.ID, offsets []uint64) int {
	offsets = offsets[:len(pieces)]
	for i, piece := range pieces {
		addr := l.pieceAddress(piece)
		if piece == 0 || addr>>32 != 0 {
			return i
		}
		binary.LittleEndian.PutUint32(out[offsets[i]:offsets[i]+4:len(out)], uint32(addr))
	}
	return len(pieces)
}
