package link

import (
	"debug/elf"
	"fmt"

	"mc/lib/elffile"
	"mc/mc-ld/arch"
)

// This file decides where a branch goes. Package arch says why that is not always its symbol.
// Nothing is remembered about a branch: planning and writing ask the same questions of the same addresses.

// branch is a relocation whose Branch is set, with addresses as they stand.
type branch struct {
	*arch.Branch
	sec       secID
	rel       *elf.Rela64
	code      []byte // the instruction, in the input
	place, to uint64
	symbol    referent
	viaPLT    bool
	cancelled bool // there is nothing to go to
}

// branchAt is small enough to inline, so that the branch is filled in where it lies.
func (l *linker) branchAt(sec secID, rel *elf.Rela64, kind *arch.Branch) *branch {
	b := &branch{Branch: kind, sec: sec, rel: rel}
	l.follow(b)
	return b
}

func (l *linker) follow(b *branch) {
	in := &l.inputs[b.sec]
	b.code, b.place = in.data[b.rel.Off:], l.addr(b.sec)+b.rel.Off
	b.symbol.file, b.symbol.index = l.files[in.file], elf.R_SYM64(b.rel.Info)
	l.lookUpAddress(&b.symbol, b.rel.Addend)
	addr, attrs := b.symbol.addr, b.symbol.attrs
	if attrs&(preemptible|ifunc) != 0 {
		if s := l.slotsOf(&b.symbol); s.needs&needsPLT != 0 {
			addr, b.viaPLT = l.pltAddress(s), true
		}
	}
	b.cancelled = b.Via == nil && !b.viaPLT && attrs&(undefinedWeak|preemptible|discarded) != 0
	// An odd address can only be a Thumb function, whether or not its symbol says so, as one from a script does not.
	b.to = b.Destination(b.code, addr+uint64(b.rel.Addend), b.viaPLT || attrs&isFunc != 0 || addr&1 != 0)
}

func (b *branch) direct() bool { return b.Via == nil && b.Reaches(b.code, b.place, b.to) }

// impossible returns why no thunk could make the branch work, or "".
func (l *linker) impossible(b *branch) string {
	switch {
	case b.Via != nil:
	case !b.Aligned(b.to):
		return "needs an address aligned to 4 bytes"
	case l.options.Core.NoARM && b.to&1 == 0:
		return "leads to ARM code, but this core has only Thumb"
	case !b.Extensible && b.Changes(b.to):
		return "leads to ARM code, which so short a jump cannot enter"
	}
	return ""
}

// thunkFor returns the key of the thunks that can serve a branch.
func (l *linker) thunkFor(b *branch) thunkKey {
	key := thunkKey{form: b.Via, out: l.secs[b.sec].Out}
	if key.form != nil {
		return key
	}
	key.form = l.arch.Thunk(arch.Route{
		Thumb: b.Thumb, Distance: int64(b.to - b.place), Relative: l.cfg.PIC() || l.cfg.PICVeneer,
		PureCode: l.secs[b.sec].Flags&elffile.FlagPureCode != 0,
	})
	key.symbol, key.offset = symbolRef{0, uint32(b.symbol.id)}, b.to-b.symbol.addr
	if b.viaPLT {
		key.offset = uint64(b.rel.Addend)
	}
	if b.symbol.id == 0 {
		key.symbol = symbolRef{b.symbol.file.id, b.symbol.index}
	}
	return key
}

// thunkInReach returns a thunk with the key that serves a branch, or nil.
func (l *linker) thunkInReach(b *branch, key thunkKey) *thunk {
	return l.findThunk(key, func(t *thunk) bool { return b.Reaches(b.code, b.place, l.entryOf(t)) })
}

// padFor returns the key of the landing pads for a branch's destination, if a thunk may not jump straight there.
func (l *linker) padFor(b *branch) (key thunkKey, needed bool) {
	if !l.options.Landing || b.viaPLT {
		return key, false
	}
	sec := b.symbol.sec
	data, offset := l.inputs[sec].data, b.to-l.addr(sec)
	if !l.isHost(sec) || offset >= uint64(len(data)) || arch.IsLandingPad(data[offset:]) {
		return key, false
	}
	key = l.thunkFor(b)
	key.form, key.out = &arch.LandingPad, l.secs[sec].Out
	return key, true
}

// withinJump reports whether an AArch64 jump can go either way between two addresses.
func withinJump(a, b uint64) bool { return arch.ARM64Jump.Reaches(nil, min(a, b), max(a, b)) }

// nearest returns a thunk with a key that is withinJump of an address, or nil.
func (l *linker) nearest(key thunkKey, addr uint64) *thunk {
	return l.findThunk(key, func(t *thunk) bool { return withinJump(addr, l.entryOf(t)) })
}

func isCode(flags elf.SectionFlag) bool {
	return flags&(elf.SHF_ALLOC|elf.SHF_EXECINSTR) == elf.SHF_ALLOC|elf.SHF_EXECINSTR
}

// thunkDestination returns where a branch's thunk or landing pad goes.
func (l *linker) thunkDestination(t *thunk) uint64 {
	b := l.branchAt(t.sec, t.rel, t.branch)
	if key, needed := l.padFor(b); needed && t.form != &arch.LandingPad {
		if pad := l.nearest(key, b.to); pad != nil {
			return l.entryOf(pad)
		}
	}
	return b.to
}

// putBranch applies the current relocation, whose Branch is set.
func (l *linker) putBranch(p *patch, site *arch.Site) {
	if in := &l.inputs[p.sec]; in.kind != copied || in.packed {
		l.log.errorf("%s: a branch has no place in this section", l.at(p.sec, p.current.Off))
		return
	}
	b, code := l.branchAt(p.sec, p.current, site.Reloc.Branch), p.out[site.Offset:]
	fail := func(reason string) {
		l.log.faultf("%s: relocation %s against `%s' %s", l.at(p.sec, b.rel.Off), l.arch.RelocName(elf.R_TYPE64(b.rel.Info)), l.referentName(&b.symbol), reason)
	}
	if b.cancelled {
		b.Cancel(code)
	} else if reason := l.impossible(b); reason != "" {
		fail(reason)
	} else if b.direct() {
		b.Aim(code, b.place, b.to)
	} else if t := l.thunkInReach(b, l.thunkFor(b)); t != nil && b.Extensible {
		b.Aim(code, b.place, l.entryOf(t))
	} else {
		reach := int64(1) << (b.Bits - 1)
		reason = fmt.Sprintf("is out of range: %d is not in [%d, %d]", b.Offset(b.place, b.to), -reach, reach-1)
		if b.Extensible {
			reason = fmt.Sprintf("needs a thunk, but no section of code ends within %d bytes of it", reach)
		}
		fail(reason)
	}
}
