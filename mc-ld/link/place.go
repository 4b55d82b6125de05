package link

import (
	"debug/elf"
	"slices"
	"strings"
)

func (l *linker) placeSections() {
	if err := l.layout.Place(l.secs); err != nil {
		l.log.fail(err)
		return
	}
	if l.has(l.made.dynamic) {
		l.secs[l.made.dynamic].Size = l.dynamicSize()
	}
	for _, out := range l.layout.Outputs {
		if out.Type == elf.SHT_INIT_ARRAY || out.Type == elf.SHT_FINI_ARRAY || out.Name == ".init_array" || out.Name == ".fini_array" {
			for _, id := range out.Members {
				l.reverseOldConstructors(id)
			}
		}
	}
	if l.cfg.MELF != nil {
		l.checkMELFSections()
		if l.executable() {
			l.addMELFHeaders(l.cfg.MELF)
		}
	}
}

// reverseOldConstructors turns a .ctors or .dtors section round, since those run from the other end than the arrays.
func (l *linker) reverseOldConstructors(id secID) {
	name, in, word := l.sectionName(id), &l.inputs[id], l.word()
	size := uint64(len(in.data))
	if !strings.HasPrefix(name, ".ctors") && !strings.HasPrefix(name, ".dtors") || size%word != 0 {
		return
	}
	words := slices.Collect(slices.Chunk(in.data, int(word)))
	slices.Reverse(words)
	in.data, in.rels = slices.Concat(words...), slices.Clone(in.rels)
	for i := range in.rels {
		in.rels[i].Off = size - word - in.rels[i].Off
	}
}

// maxLayoutRounds is far more than thunks and packed relocations need to stop growing.
const maxLayoutRounds = 50

func (l *linker) assignAddresses() {
	for round := 0; ; round++ {
		if err := l.layout.Assign(); err != nil {
			l.log.fail(err)
			return
		}
		for _, p := range l.layout.Segments {
			if elf.ProgType(p.Type) == elf.PT_TLS {
				l.tls = p
				l.tp = l.arch.ThreadPointer(&l.tls)
			}
		}
		l.settleSymbols()
		if l.relocatable() {
			break
		}
		if branches, packed := l.growForBranches(round), l.growPacked(); !branches && !packed || l.log.failed() {
			break
		}
		if round == maxLayoutRounds {
			l.log.errorf("addresses never settle: thunks keep moving the code that they serve")
			return
		}
	}
	l.log.fail(l.layout.Check())
	if l.cfg.MELF != nil && l.executable() {
		l.settleMELFHeaders()
	}
	l.checkScripts()
	if l.log.failed() {
		l.writeMap() // it shows what has filled a region
	}
	l.nameOwnCode()
}
