package link

import (
	"bytes"
)

// A library is searched in passes from its first member to its last, until one yields nothing.

// plainPasses is how many passes look at every member. Few libraries need more.
const plainPasses = 8

// isOpen reports whether a library may be asked for the symbol.
func (s symbolState) isOpen(by, except flag) bool {
	return s.flags&by != 0 && s.flags&except == 0 && (s.rank == undefined || s.rank == sharedDef && s.flags&ownOnly != 0)
}

// lacksValue reports whether a library may be asked to initialise the symbol.
func (s symbolState) lacksValue(by flag) bool {
	return s.rank == commonDef && s.flags&by&tentative != 0
}

func (l *linker) searchLibrary(lib *library, by, except flag) {
	if lib.irOnly != nil {
		l.needsLTO = lib.irOnly
	}
	for range plainPasses {
		before := len(l.files)
		for i := range lib.members {
			l.offer(&lib.members[i], by, except)
		}
		if before == len(l.files) {
			return
		}
	}
	l.followChains(lib, by, except)
}

// offer extracts a member if the link needs it, and reports whether it did.
func (l *linker) offer(m *member, by, except flag) bool {
	if m.joined {
		return false
	}
	for _, id := range m.defines {
		if s := l.states[id]; s.isOpen(by, except) || s.lacksValue(by) && l.initialises(m, id) {
			l.extract(m, id)
			return true
		}
	}
	return false
}

// followChains makes the remaining passes in the same order, but looks again only at members that define what a
// newcomer mentions. Otherwise n members that each need the one before would take n passes over all n.
func (l *linker) followChains(lib *library, by, except flag) {
	definers := map[symID][]int{}
	for i := range lib.members {
		for _, id := range lib.members[i].defines {
			definers[id] = append(definers[id], i)
		}
	}
	due := bytes.Repeat([]byte{1}, len(lib.members))
	for i := 0; i >= 0; {
		if m := &lib.members[i]; l.offer(m, by, except) {
			for _, id := range m.file.ids {
				if s := l.states[id]; s.isOpen(by, except) || s.lacksValue(by) {
					for _, definer := range definers[id] {
						due[definer] = 1
					}
				}
			}
		}
		due[i] = 0
		if ahead := bytes.IndexByte(due[i:], 1); ahead >= 0 {
			i += ahead
		} else {
			i = bytes.IndexByte(due, 1)
		}
	}
}

func (l *linker) extract(m *member, why symID) {
	if m.joined {
		return
	}
	m.joined = true
	f := l.read(&l.workers[0], m)
	l.fitSymbols()
	l.extractions = append(l.extractions, extraction{f, why, l.defs[why]})
	l.join(f)
}
