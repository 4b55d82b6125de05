// Package melf holds the numbers that set MELF apart from plain ELF. melf(5) gives their meaning.
package melf

import "debug/elf"

// OSABI marks a MELF file in e_ident[EI_OSABI].
const OSABI elf.OSABI = 0x4d

// Values of e_ident[EI_ABIVERSION].
const (
	ABIStatic  = 1 // objects and static executables
	ABIDynamic = 3 // shared objects and startup-dynamic executables
)

// The program headers of an executable.
const (
	// ProgStack gives the size of the stack in p_memsz.
	ProgStack elf.ProgType = 0x6d630001
	// ProgHeap gives the heap's initial size in p_memsz and its limit in p_paddr.
	ProgHeap elf.ProgType = 0x6d630002
	// ProgLife gives the address of a low-level program's _life in p_vaddr.
	ProgLife elf.ProgType = 0x6d630003
)

// An executable leaves these addresses to its loader. The context page comes first.
const (
	LoaderStart = 0x6d630000
	LoaderEnd   = 0x6e000000
)
