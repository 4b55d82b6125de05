// Package stackinfo is the record of a function's frame and calls that objects carry, for mc-ld --stack-usage.
//
// Records name functions through relocations, so they follow whatever a linker does to symbols and sections, and the
// records of several objects can be joined end to end. Their section has SHF_EXCLUDE: every linker keeps it in a
// partial link and ignores it in a final one, where it neither keeps code alive nor takes room.
//
// A record is little-endian and aligned to 4 bytes:
//
//	2 bytes       the version, 1
//	2 bytes       Doubts
//	4 bytes       the number of callees
//	8 bytes       the frame's size
//	4 bytes       a reference to the function's code, by section and offset, since its name may go to another definition
//	4 bytes each  a reference to each callee
package stackinfo

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"

	"mc/lib/elffile"
	"mc/lib/target"
)

// The section that holds records. Those of a comdat function have one of their own, in its group.
const (
	SectionName  = ".mc.stack"
	SectionType  = elf.SHT_PROGBITS
	SectionFlags = elffile.FlagExclude
	SectionAlign = 4
)

// ReferenceSize is the size of the field that a reference relocates.
const ReferenceSize = 4

const (
	version    = 1
	headerSize = 16
)

// RelocType returns the type of the relocation that makes a reference.
func RelocType(arch target.Arch) uint32 {
	return [...]uint32{
		target.X86_64: uint32(elf.R_X86_64_32), target.I386: uint32(elf.R_386_32),
		target.AArch64: uint32(elf.R_AARCH64_ABS32), target.ARM: uint32(elf.R_ARM_ABS32),
	}[arch]
}

// Doubts has a bit for each reason why a function may use more stack than its frame and its callees do.
type Doubts uint16

// The reasons.
const (
	CallsIndirectly Doubts = 1 << iota
	Allocates
	HasRawCode
)

// Record describes a function.
type Record struct {
	Frame   uint64 // the most stack that it takes itself, return address included
	Doubts  Doubts
	Callees int

	At int // where in the section the reference to the function is; Append and Parse set it
}

// CalleeAt returns where in the section the reference to a callee is.
func (r *Record) CalleeAt(n int) int { return r.At + ReferenceSize*(n+1) }

// Append adds a record to a section. Its references are zero, for the caller to relocate.
func Append(section []byte, r *Record) []byte {
	section = binary.LittleEndian.AppendUint16(section, version)
	section = binary.LittleEndian.AppendUint16(section, uint16(r.Doubts))
	section = binary.LittleEndian.AppendUint32(section, uint32(r.Callees))
	section = binary.LittleEndian.AppendUint64(section, r.Frame)
	r.At = len(section)
	return append(section, make([]byte, ReferenceSize*(r.Callees+1))...)
}

var errTruncated = errors.New("a stack record is cut short")

// Parse returns the records of a section.
func Parse(section []byte) ([]Record, error) {
	var records []Record
	for at := 0; at < len(section); {
		rest := section[at:]
		if len(rest) < headerSize+ReferenceSize {
			return nil, errTruncated
		}
		if v := binary.LittleEndian.Uint16(rest); v != version {
			return nil, fmt.Errorf("a stack record has the unknown version %d", v)
		}
		callees := uint64(binary.LittleEndian.Uint32(rest[4:]))
		if callees >= uint64(len(rest)-headerSize)/ReferenceSize {
			return nil, errTruncated
		}
		r := Record{
			Frame: binary.LittleEndian.Uint64(rest[8:]), Doubts: Doubts(binary.LittleEndian.Uint16(rest[2:])),
			Callees: int(callees), At: at + headerSize,
		}
		records, at = append(records, r), r.CalleeAt(r.Callees)
	}
	return records, nil
}
