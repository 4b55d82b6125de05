package link

import (
	"debug/elf"
	"encoding/binary"

	"mc/mc-ld/arch"
	"mc/mc-ld/intern"
)

// All but a few relocations in a hundred are of a simple type and have a plain target. This file applies those.
// Whatever it cannot finish, errors included, goes to relocateOne.

// shortcut is how a type of relocation is applied when its target is plain.
type shortcut struct {
	way       way
	fromPlace int8   // all ones if the place is subtracted
	bias      uint32 // what brings the least value of a number32 to 0
}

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
	l.shortcuts = make([]shortcut, len(l.arch.Relocs))
	for typ := range l.arch.Relocs {
		k, s := &l.arch.Relocs[typ], &l.shortcuts[typ]
		if k.Of == arch.GOTSlot && k.Rewrite != nil && !l.vast {
			s.way = skipsGOT
		}
		if k.Of != arch.Symbol && k.Of != arch.Call || k.Rewrite != nil {
			continue
		}
		plain := k.Put == nil && !k.Negate && k.Align == 0
		unchecked := k.Min == 0 && k.Max == 0
		holdsSigned := unchecked || k.Min <= -1<<31 && k.Max >= 1<<31-1
		switch {
		case k.Branch != nil:
			s.way = branchStraight
		case plain && k.Size == 4 && k.From == arch.Place && holdsSigned:
			*s = shortcut{number32, -1, 1 << 31}
		case plain && k.Size == 4 && k.From == arch.Zero && (unchecked || k.Min <= 0 && k.Max >= 1<<32-1):
			*s = shortcut{number32, 0, 0}
		case plain && k.Size == 4 && k.From == arch.Zero && holdsSigned:
			*s = shortcut{number32, 0, 1 << 31}
		case plain && k.Size == 8 && k.From == arch.Zero:
			s.way = number64
		default:
			s.way = byTable
		}
	}
}

// relocate applies relocations.
func (l *linker) relocate(p *patch, rels []elf.Rela64) {
	if l.relocatable() {
		l.adjustAddends(p, rels)
		return
	}
	for i := 0; i < len(rels); i++ {
		if i += p.putNumbers(rels[i:], l.shortcuts); i < len(rels) && !l.takeShortcut(p, rels, i) {
			i += l.relocateOne(p, rels, i)
		}
	}
	if p.strings != 0 {
		l.relocateStrings(p)
	}
}

// putNumbers applies relocations for as long as they store plain numbers, and returns how many it has applied.
// It calls nothing, so that all it needs stays in registers.
func (p *patch) putNumbers(rels []elf.Rela64, shortcuts []shortcut) int {
	out, targets := p.out[:len(p.in)], p.file.targets
	for i := range rels {
		r := &rels[i]
		index, typ, offset := r.Info>>32, uint64(uint32(r.Info)), r.Off-p.base
		if index >= uint64(len(targets)) || typ >= uint64(len(shortcuts)) || offset >= uint64(len(out)) || offset+4 > uint64(len(out)) {
			return i
		}
		s, t := shortcuts[typ], targets[index]
		value := uint64(t) + uint64(r.Addend) - (p.addr+offset)&uint64(s.fromPlace)
		switch {
		case s.way == number32 && (value+uint64(s.bias))>>32 == 0 && t.isPlain():
			binary.LittleEndian.PutUint32(out[offset:offset+4:len(out)], uint32(value))
		case t == p.strings && t != 0 && s == shortcut{way: number32} && p.w.deferred.count < maxDeferred:
			d := &p.w.deferred
			d.rels[d.count], d.count = r, d.count+1
		case s.way == number64 && offset+8 <= uint64(len(out)) && t.isPlain():
			binary.LittleEndian.PutUint64(out[offset:offset+8:len(out)], value)
		default:
			return i
		}
	}
	return len(rels)
}

// takeShortcut applies relocation i, which putNumbers has stopped at, if that too is simple.
func (l *linker) takeShortcut(p *patch, rels []elf.Rela64, i int) bool {
	r := &rels[i]
	index, typ, offset := elf.R_SYM64(r.Info), elf.R_TYPE64(r.Info), r.Off-p.base
	if int(index) >= len(p.file.targets) || int(typ) >= len(l.shortcuts) {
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
	case t < firstMerge || s.way == skipsGOT:
		return false
	default:
		m := &l.merges[t-firstMerge]
		if t == p.strings {
			l.relocateStrings(p)
		} else if p.strings == 0 && len(m.pieces) > 256 && s == (shortcut{way: number32}) {
			p.strings = t
		}
		piece, inside := m.pieceAt(uint64(r.Addend))
		value = l.pieceAddress(piece) + inside
	}
	switch s.way {
	case branchStraight:
		return kind.Branch.TryStraight(p.out[offset:], p.addr+offset, value)
	case skipsGOT:
		if l.secs[p.sec].Flags&elf.SHF_ALLOC == 0 {
			return false
		}
		site := &p.w.site
		site.In, site.Out, site.Offset, site.Addend, site.Reloc = p.in, p.out, offset, r.Addend, kind
		if l.rewrite(site, rels, i, 0); site.Reloc.Of != arch.Symbol || site.TookNext {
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
	count  int
	rels   [maxDeferred]*elf.Rela64
	pieces [maxDeferred]intern.ID
	values [maxDeferred]uint64
}

func (l *linker) relocateStrings(p *patch) {
	d, m := &p.w.deferred, &l.merges[p.strings-firstMerge]
	rels := d.rels[:d.count]
	d.count = 0
	for i, r := range rels {
		d.pieces[i], d.values[i] = m.pieceAt(uint64(r.Addend))
	}
	for i := range rels {
		d.values[i] += l.pieceAddress(d.pieces[i])
	}
	for i, r := range rels {
		if d.values[i]>>32 == 0 {
			binary.LittleEndian.PutUint32(p.out[r.Off-p.base:], uint32(d.values[i]))
		} else {
			l.relocateOne(p, []elf.Rela64{*r}, 0)
		}
	}
}
