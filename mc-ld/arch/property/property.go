// Package property reads, merges and writes GNU program properties, the section .note.gnu.property.
//
// A property is a word of flags. Some are promises, such as "every indirect branch arrives at a landing pad", which
// the output makes only if all its objects do. Others are needs, such as an instruction set, which it has if any does.
// A property's number says which it is. See "Linux Extensions to gABI" and the x86-64 psABI, section 5.3.
//
// Parsing is linear in the size of the section.
package property

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"mc/lib/target"
)

// Properties.
const (
	AArch64Features = 0xc0000000
	X86Features     = 0xc0000002
	X86ISANeeded    = 0xc0008002
)

// Bits of AArch64Features, then of X86Features.
const (
	BTI = 1

	IBT         = 1
	ShadowStack = 2
)

const (
	noteType = 5 // NT_GNU_PROPERTY_TYPE_0
	owner    = "GNU\x00"
)

var le = binary.LittleEndian

type rule uint8

const (
	unknown rule = iota // dropped, since the linker cannot vouch for it
	promise             // AND
	need                // OR
	survey              // OR, but only if every object has the property
)

func ruleOf(arch target.Arch, typ uint32) rule {
	x86 := arch == target.X86_64 || arch == target.I386
	switch {
	case typ>>15 == 0xb0000000>>15, x86 && typ >= X86Features && typ < 0xc0008000, arch == target.AArch64 && typ == AArch64Features:
		return promise
	case typ>>15 == 0xb0008000>>15, x86 && typ>>15 == 0xc0008000>>15:
		return need
	case x86 && typ>>15 == 0xc0010000>>15:
		return survey
	}
	return unknown
}

// Set holds properties by number.
type Set map[uint32]uint32

var errTruncated = errors.New("it is truncated")

// Read adds the properties of a section to the set.
func (s Set) Read(arch target.Arch, data []byte) error {
	// take splits off size bytes and their padding, which the last of a section may lack.
	take := func(data []byte, size uint32, align int) (head, rest []byte, ok bool) {
		if uint64(size) > uint64(len(data)) {
			return nil, nil, false
		}
		return data[:size], data[min((int(size)+align-1)&-align, len(data)):], true
	}
	for len(data) > 0 {
		if len(data) < 12 {
			return errTruncated
		}
		name, rest, hasName := take(data[12:], le.Uint32(data), 4)
		list, rest, hasList := take(rest, le.Uint32(data[4:]), arch.PtrSize())
		if !hasName || !hasList {
			return errTruncated
		}
		for le.Uint32(data[8:]) == noteType && string(name) == owner && len(list) > 0 {
			if len(list) < 8 {
				return errTruncated
			}
			typ := le.Uint32(list)
			value, next, ok := take(list[8:], le.Uint32(list[4:]), arch.PtrSize())
			switch {
			case !ok:
				return errTruncated
			case ruleOf(arch, typ) == unknown:
			case len(value) != 4:
				return fmt.Errorf("property %#x has %d bytes, not 4", typ, len(value))
			default:
				s[typ] |= le.Uint32(value)
			}
			list = next
		}
		data = rest
	}
	return nil
}

// Merge makes s describe its objects together with another. The order and repetition of objects do not matter.
func (s Set) Merge(arch target.Arch, other Set) {
	for typ := range s {
		value, has := other[typ]
		switch rule := ruleOf(arch, typ); {
		case rule == promise:
			s[typ] &= value
		case rule == survey && !has:
			delete(s, typ)
		default:
			s[typ] |= value
		}
	}
	for typ, value := range other {
		if ruleOf(arch, typ) == need {
			s[typ] |= value
		}
	}
}

// Encode returns the section, or nil if there is nothing to say.
func (s Set) Encode(arch target.Arch) []byte {
	var list []byte
	for _, typ := range slices.Sorted(maps.Keys(s)) {
		if s[typ] != 0 || ruleOf(arch, typ) == survey {
			list = le.AppendUint32(le.AppendUint32(le.AppendUint32(list, typ), 4), s[typ])
			list = append(list, make([]byte, arch.PtrSize()-4)...)
		}
	}
	if list == nil {
		return nil
	}
	note := le.AppendUint32(le.AppendUint32(le.AppendUint32(nil, uint32(len(owner))), uint32(len(list))), noteType)
	return append(append(note, owner...), list...)
}
