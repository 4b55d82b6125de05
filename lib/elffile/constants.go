package elffile

import "debug/elf"

// Section types that debug/elf lacks.
const (
	SectionRELR       elf.SectionType = 19
	SectionARMExidx                   = elf.SHT_LOPROC + 1
	SectionAttributes                 = elf.SHT_LOPROC + 3 // on ARM and RISC-V
)

// Section flags that debug/elf lacks.
const (
	FlagRetain  elf.SectionFlag = 0x200000   // the section is never collected as garbage
	FlagExclude elf.SectionFlag = 0x80000000 // a final link leaves it out
)

// The dynamic tags of a table of type SectionRELR.
const (
	TagRELRSize  elf.DynTag = 35
	TagRELR      elf.DynTag = 36
	TagRELREntry elf.DynTag = 37
)

// GroupCOMDAT is the flag of a section group that a link keeps one copy of.
const GroupCOMDAT = 1
