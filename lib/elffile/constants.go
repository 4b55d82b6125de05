package elffile

import "debug/elf"

// Section types that debug/elf lacks.
const (
	SectionRELR       elf.SectionType = 19
	SectionX86Unwind                  = elf.SHT_LOPROC + 1 // what some x86-64 assemblers make of .eh_frame
	SectionARMExidx                   = elf.SHT_LOPROC + 1
	SectionAttributes                 = elf.SHT_LOPROC + 3 // on ARM and RISC-V
)

// Section flags that debug/elf lacks.
const (
	FlagRetain   elf.SectionFlag = 0x200000   // the section is never collected as garbage
	FlagLarge    elf.SectionFlag = 0x10000000 // x86-64: it may lie more than 2 GiB from code
	FlagPureCode elf.SectionFlag = 0x20000000 // ARM: it cannot be read as data
	FlagExclude  elf.SectionFlag = 0x80000000 // a final link leaves it out
)

// The dynamic tags of a table of type SectionRELR.
const (
	TagRELRSize  elf.DynTag = 35
	TagRELR      elf.DynTag = 36
	TagRELREntry elf.DynTag = 37
)

// GroupCOMDAT is the flag of a section group that a link keeps one copy of.
const GroupCOMDAT = 1

// BindUnique is STB_GNU_UNIQUE: the loader keeps one definition for the whole process.
const BindUnique = elf.STB_LOOS
