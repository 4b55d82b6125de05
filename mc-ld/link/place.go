package link

import (
	"debug/elf"
	"slices"
	"strings"

	"mc/lib/melf"
	"mc/mc-ld/config"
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
		l.applyMELFProfile(l.cfg.MELF)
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

// applyMELFProfile adds an executable's fixed memory, and checks that a shared object keeps to text, data and bss.
func (l *linker) applyMELFProfile(profile *config.MELF) {
	const readWrite = uint32(elf.PF_R | elf.PF_W)
	if l.executable() {
		l.layout.Extra = []elf.Prog64{{Type: uint32(melf.ProgStack), Flags: readWrite, Memsz: profile.StackSize, Align: 16}}
		if !profile.NoHeap {
			heap := elf.Prog64{Type: uint32(melf.ProgHeap), Flags: readWrite, Memsz: profile.HeapSize, Paddr: profile.HeapLimit, Align: 16}
			l.layout.Extra = append(l.layout.Extra, heap)
		}
	}
	for _, out := range l.layout.Outputs {
		if l.cfg.Kind != config.Shared || out.Flags&elf.SHF_ALLOC == 0 || out.Name == ".text" || out.Name == ".data" || out.Name == ".bss" {
			continue
		}
		for _, id := range out.Members {
			if l.inputs[id].file != 0 && l.secs[id].Size > 0 {
				l.log.errorf("%s: a MELF shared object may hold only .text, .data and .bss", l.describe(id))
			}
		}
	}
}

// checkLoaderRoom refuses a MELF executable that no loader could start.
func (l *linker) checkLoaderRoom() {
	for _, p := range l.layout.Segments {
		if l.cfg.MELF != nil && l.executable() && elf.ProgType(p.Type) == elf.PT_LOAD && p.Vaddr < melf.LoaderEnd && p.Vaddr+p.Memsz > melf.LoaderStart {
			l.log.errorf("the segment from %#x to %#x runs into the MELF loader's addresses, %#x to %#x; keep large arrays on the heap",
				p.Vaddr, p.Vaddr+p.Memsz, melf.LoaderStart, melf.LoaderEnd)
		}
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
		if branches, packed := l.growForBranches(), l.growPacked(); !branches && !packed || l.log.failed() {
			break
		}
		if round == maxLayoutRounds {
			l.log.errorf("addresses never settle: thunks keep moving the code that they serve")
			return
		}
	}
	l.log.fail(l.layout.Check())
	l.checkLoaderRoom()
	if l.checkScripts(); l.log.failed() {
		l.writeMap() // it shows what has filled a region
	}
	l.nameOwnCode()
}
