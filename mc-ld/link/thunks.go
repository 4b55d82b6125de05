package link

import (
	"cmp"
	"debug/elf"
	"slices"

	"mc/lib/mem"
	"mc/mc-ld/arch"
)

// Thunks live in pools. A pool is room added to the end of an input section of code, its host, so a script places it
// with that section, and start-up code that copies the section to RAM copies it too. It lies in the same output section
// as the branches that it serves, since another may be an overlay, or not yet loaded.
//
// A pool moves the code after it, which may put other branches out of range, so layout and planning take turns until
// nothing is added. Nothing is ever removed, so that comes soon.

type thunkState struct {
	survey    survey
	thunks    map[uint64][]*thunk // by the digest of their keys
	pools     map[secID]*pool     // by host
	poolsOf   map[uint32][]*pool  // by output section
	detours   map[secID][]*thunk  // by the section that they take an instruction from
	scannedAt []uint16            // by section: one more than its offset in a page when it was last searched for errata
}

// thunkKey is what interchangeable thunks have in common.
type thunkKey struct {
	form   *arch.Thunk
	out    uint32
	symbol symbolRef // a local symbol, or a global one's ID with no file
	offset uint64    // from the symbol to the destination
}

// digest stands for the key in a map, where a number is four times as fast.
func (k thunkKey) digest() uint64 { return mix(mix(k.symbol.order(), uint64(k.out)), k.offset) }

func mix(a, b uint64) uint64 { return a*0x9e3779b97f4a7c15 + b }

// site is the branch that rel patches in sec, or the instruction there that a detour moves.
type site struct {
	sec    secID
	rel    *elf.Rela64
	branch *arch.Branch
}

type thunk struct {
	thunkKey
	site // that it was made for
	host secID
	at   uint64 // its offset in the host
}

type pool struct {
	host   secID
	end    uint64 // as an offset in the host
	thunks []*thunk
}

// findThunk returns the first thunk with a key that will do, or nil.
func (l *linker) findThunk(key thunkKey, willDo func(*thunk) bool) *thunk {
	for _, t := range l.thunks[key.digest()] {
		if t.thunkKey == key && willDo(t) {
			return t
		}
	}
	return nil
}

// entryOf returns the destination that leads into a thunk.
func (l *linker) entryOf(t *thunk) uint64 {
	if t.form.Thumb {
		return l.poolBase(t.host) + t.at | 1
	}
	return l.poolBase(t.host) + t.at
}

// poolBase returns a host's address, as it will be once it is aligned for a new pool.
func (l *linker) poolBase(host secID) uint64 { return mem.AlignUp(l.addr(host), 4) }

// isHost reports whether a section is code that is written as it was read, which a pool can follow.
func (l *linker) isHost(id secID) bool {
	return isCode(l.secs[id].Flags) && l.inputs[id].kind == copied && len(l.inputs[id].data) > 0
}

// addThunk puts a thunk where a branch with an offset of the given bits, at an address in section near, can reach it.
// If there is no such place, writing the branch reports it.
func (l *linker) addThunk(t thunk, near secID, addr uint64, bits uint8) *thunk {
	if l.thunks == nil {
		l.thunks, l.pools, l.poolsOf = map[uint64][]*thunk{}, map[secID]*pool{}, map[uint32][]*pool{}
	}
	// The first try leaves room for the pools in between to grow.
	reach := uint64(1) << (bits - 1)
	p := l.poolWithin(near, addr, reach-reach/4)
	if p == nil {
		p = l.poolWithin(near, addr, reach-16)
	}
	if p == nil {
		return nil
	}
	t.host, t.at = p.host, p.end
	p.thunks, p.end = append(p.thunks, &t), p.end+uint64(t.form.Size)
	l.survey.added += uint64(t.form.Size)
	l.thunks[t.digest()] = append(l.thunks[t.digest()], &t)
	return &t
}

// poolWithin returns a pool whose end is at most a distance from an address. A new one is put as far ahead as can be:
// it then serves the most branches to come, and in most programs follows all the code and moves none.
func (l *linker) poolWithin(near secID, addr, distance uint64) *pool {
	out := l.layout.ByID[l.secs[near].Out]
	within := func(host secID, offset uint64) bool {
		at := l.poolBase(host) + offset
		return max(at, addr)-min(at, addr) <= distance
	}
	for _, p := range slices.Backward(l.poolsOf[out.ID]) {
		if within(p.host, p.end) {
			return p
		}
	}
	members := out.Members
	if out.Name == ".init" || out.Name == ".fini" { // one function, whose pieces run on into each other
		for len(members) > 1 && !l.isHost(members[len(members)-1]) {
			members = members[:len(members)-1]
		}
		members = members[len(members)-1:]
	}
	n, _ := slices.BinarySearchFunc(members, addr+min(distance, ^addr), func(id secID, limit uint64) int { return cmp.Compare(l.addr(id), limit) })
	for _, host := range slices.Backward(members[:n]) {
		if l.addr(host)+l.secs[host].Size+distance < addr {
			break
		}
		if start := mem.AlignUp(uint64(len(l.inputs[host].data)), 4); l.isHost(host) && l.pools[host] == nil && within(host, start) {
			p := &pool{host: host, end: start}
			l.pools[host], l.poolsOf[out.ID] = p, append(l.poolsOf[out.ID], p)
			return p
		}
	}
	return nil
}

// growPools makes room for the thunks that have been added, and reports whether there were any.
func (l *linker) growPools() (grew bool) {
	for host, p := range l.pools {
		sec, size := &l.secs[host], p.end
		if out := l.layout.ByID[sec.Out]; l.fixesErratum() && out.Addr+out.Size > sec.Addr+sec.Size+4096 {
			// Erratum 843419 depends on offsets in a page, so moving the code that follows by whole pages makes no new cases.
			size = uint64(len(l.inputs[host].data))
			size += mem.AlignUp(p.end-size, 4096)
		}
		if size > sec.Size {
			sec.Size, sec.Align, grew = size, max(sec.Align, 2), true
		}
	}
	return grew
}

// finishCode runs on a section of code after its relocations. out is longer than its data if it is a pool's host.
func (l *linker) finishCode(w *worker, id secID, out []byte) {
	if l.pools == nil {
		return
	}
	l.divert(id, out)
	if p := l.pools[id]; p != nil {
		for _, t := range p.thunks {
			if code := out[t.at:]; t.branch == nil {
				l.writeDetour(w, t, code)
			} else {
				t.form.Write(code, l.addr(id)+t.at, l.thunkDestination(t))
			}
		}
	}
}

// nameOwnCode gives the linker's code the symbols that a debugger or disassembler needs: a name for each thunk, and
// mapping symbols. They are the local symbols of one more file.
func (l *linker) nameOwnCode() {
	if l.arch.Thunk == nil || !l.hasSymtab() {
		return
	}
	f := &file{path: l.own.path, id: fileID(len(l.files)), syms: []elf.Sym64{{}}, secs: []secID{0}, xindex: []uint32{0}}
	f.strtab = make([]byte, 1, 1+128*len(l.thunks)) // a guess
	add := func(kind elf.SymType, sec secID, value, size uint64, name ...string) {
		if f.secs[len(f.secs)-1] != sec {
			f.secs = append(f.secs, sec)
		}
		f.syms = mem.Append(f.syms, elf.Sym64{
			Name: uint32(len(f.strtab)), Info: elf.ST_INFO(elf.STB_LOCAL, kind), Shndx: uint16(elf.SHN_XINDEX), Value: value, Size: size,
		})
		for _, part := range name {
			f.strtab = append(f.strtab, part...)
		}
		f.strtab, f.xindex = append(f.strtab, 0), mem.Append(f.xindex, uint32(len(f.secs)-1))
	}
	mark := func(sec secID, start uint64, marks ...arch.Mark) {
		for _, m := range marks {
			add(elf.STT_NOTYPE, sec, start+uint64(m.Offset), 0, m.Name)
		}
	}
	plt := &l.arch.PLT // an empty section drops its symbols
	mark(l.made.plt, 0, plt.HeaderMarks...)
	mark(l.made.plt, uint64(plt.HeaderSize), arch.Mark{Name: plt.EntryMark})
	mark(l.made.iplt, 0, arch.Mark{Name: plt.EntryMark})
	for _, out := range l.layout.Outputs {
		for _, p := range l.poolsOf[out.ID] {
			for _, t := range p.thunks {
				var to, joint string
				if t.branch != nil && t.branch.Via == nil {
					to, joint = l.files[l.inputs[t.sec].file].symbolName(elf.R_SYM64(t.rel.Info)), "_"
				}
				add(elf.STT_FUNC, t.host, l.entryOf(t)-l.addr(t.host), uint64(t.form.Size), "__", to, joint, t.form.Name)
				mark(t.host, t.at, t.form.Marks...)
			}
		}
	}
	f.firstGlobal = uint32(len(f.syms))
	l.files = append(l.files, f)
}
