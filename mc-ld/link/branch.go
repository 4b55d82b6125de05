package link

import (
	"debug/elf"

	"mc/mc-ld/arch"
)

// archState holds what only some architectures need.
type archState struct {
	flags uint32 // e_flags
}

// mergeArchFacts merges the files' properties and attributes, and chooses the architecture's final tables.
// Sections are read, and l.make may add more.
func (l *linker) mergeArchFacts() {}

// sizeArchSections runs when live sections are known, before they are placed.
func (l *linker) sizeArchSections() {}

// archTags returns the architecture's entries for the dynamic section.
func (l *linker) archTags() []elf.Dyn64 { return nil }

// growForBranches runs after each assignment of addresses, and reports whether it changed a size.
func (l *linker) growForBranches() bool { return false }

// putBranch applies a relocation whose Branch is set. dest is the symbol's address or its PLT entry.
func (l *linker) putBranch(p *patch, site *arch.Site, to *referent, dest uint64) {
	l.put(p, site, to, dest+uint64(site.Addend)-(p.addr+site.Offset))
}

// finishCode runs on a section of code after its relocations. out is longer than its data if growForBranches made it so.
func (l *linker) finishCode(id secID, out []byte) {}
