package link

import (
	"debug/elf"
	"errors"
	"fmt"

	"mc/lib/melf"
	"mc/mc-ld/config"
)

func isMELF(h *elf.Header64) bool { return elf.OSABI(h.Ident[elf.EI_OSABI]) == melf.OSABI }

// checkProfile refuses an input that is MELF in a plain link or the reverse, or of a MELF version that we do not know.
func (l *linker) checkProfile(h *elf.Header64) error {
	known := byte(melf.ABIStatic)
	if elf.Type(h.Type) == elf.ET_DYN {
		known = melf.ABIDynamic
	}
	switch version := h.Ident[elf.EI_ABIVERSION]; {
	case isMELF(h) && l.cfg.MELF == nil:
		return errors.New("is MELF and the link is plain ELF, but the two do not mix")
	case !isMELF(h) && l.cfg.MELF != nil:
		return errors.New("is plain ELF and the link is MELF, but the two do not mix")
	case isMELF(h) && version != known && elf.Type(h.Type) != elf.ET_EXEC:
		return fmt.Errorf("has MELF ABI version %d, which this linker does not know", version)
	}
	return nil
}

// lifeSymbol returns the function that a MELF program's loader is to call, or 0.
func (l *linker) lifeSymbol() symID {
	if l.cfg.MELF == nil || !l.executable() {
		return 0
	}
	return l.definedHere("_life")
}

// addMELFHeaders gives an executable the program headers that its loader reads.
func (l *linker) addMELFHeaders(profile *config.MELF) {
	const readWrite = uint32(elf.PF_R | elf.PF_W)
	headers := []elf.Prog64{{Type: uint32(melf.ProgStack), Flags: readWrite, Memsz: profile.StackSize, Align: 16}}
	if !profile.NoHeap {
		headers = append(headers, elf.Prog64{Type: uint32(melf.ProgHeap), Flags: readWrite, Memsz: profile.HeapSize, Paddr: profile.HeapLimit, Align: 16})
	}
	if l.lifeSymbol() != 0 {
		headers = append(headers, elf.Prog64{Type: uint32(melf.ProgLife), Flags: uint32(elf.PF_R | elf.PF_X), Align: 1})
	}
	l.layout.Extra = headers
}

// settleMELFHeaders completes and checks an executable's program headers, once addresses are final.
func (l *linker) settleMELFHeaders() {
	for i := range l.layout.Segments {
		switch p := &l.layout.Segments[i]; elf.ProgType(p.Type) {
		case melf.ProgLife:
			p.Vaddr = l.syms[l.lifeSymbol()].addr
		case elf.PT_LOAD:
			if p.Vaddr < melf.LoaderEnd && p.Vaddr+p.Memsz > melf.LoaderStart {
				l.log.errorf("the segment from %#x to %#x runs into the MELF loader's addresses, %#x to %#x; keep large arrays on the heap",
					p.Vaddr, p.Vaddr+p.Memsz, melf.LoaderStart, melf.LoaderEnd)
			}
		}
	}
}

// checkMELFSections refuses what no loader would honour, and holds a shared object to text, data and bss.
func (l *linker) checkMELFSections() {
	for _, out := range l.layout.Outputs {
		var rule string
		switch {
		case out.Flags&elf.SHF_ALLOC == 0:
		case out.Flags&elf.SHF_TLS != 0:
			rule = "MELF has no thread-local data"
		case out.Type == elf.SHT_INIT_ARRAY || out.Type == elf.SHT_FINI_ARRAY || out.Type == elf.SHT_PREINIT_ARRAY:
			rule = "MELF runs no constructors or destructors"
		case l.cfg.Kind == config.Shared && out.Name != ".text" && out.Name != ".data" && out.Name != ".bss":
			rule = "a MELF shared object may hold only .text, .data and .bss"
		}
		for _, id := range out.Members {
			if rule != "" && l.inputs[id].file != 0 && l.secs[id].Size > 0 {
				l.log.errorf("%s: %s", l.describe(id), rule)
			}
		}
	}
	if len(l.iplt) > 0 {
		l.log.errorf("the link uses an ifunc, and MELF has none")
	}
}
