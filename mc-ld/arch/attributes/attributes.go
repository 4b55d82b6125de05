// Package attributes reads, merges and writes the build attributes of ARM objects, the section .ARM.attributes.
// They say which instructions an object may use and how it passes arguments. See Arm's "Addenda to the ABI", part 3.
//
// Only the public attributes of a whole file are kept. Parsing is linear in the size of the section.
package attributes

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

const vendor = "aeabi\x00"

// The tags that are treated specially.
const (
	tagFile          = 1
	tagCPURawName    = 4
	tagCPUName       = 5
	tagCPUArch       = 6
	tagProfile       = 7
	tagFPArch        = 10
	tagRWData        = 15
	tagROData        = 16
	tagWChar         = 18
	tagNumberModel   = 23
	tagAlignNeeded   = 24
	tagAlignKept     = 25
	tagEnumSize      = 26
	tagHardFP        = 27
	tagVFPArgs       = 28
	tagGoals         = 30
	tagFPGoals       = 31
	tagCompatibility = 32
	tagDivide        = 44
	tagNoDefaults    = 64
	tagVirtualize    = 68
	tagFramePointer  = 72
	tagBTIUse        = 74
	tagPACUse        = 76
	tagCount         = 80
)

// Set holds attributes. One that is absent is 0, or "".
type Set struct {
	numbers     [tagCount]uint8
	cpu, rawCPU string
}

var errTruncated = errors.New("it is truncated")

// Parse reads a section. It returns nil if the section has no public attributes.
func Parse(data []byte) (*Set, error) {
	if len(data) == 0 {
		return nil, nil
	}
	if data[0] != 'A' {
		return nil, fmt.Errorf("its format, %#x, is unknown", data[0])
	}
	var set *Set
	for data = data[1:]; len(data) > 0; {
		part, rest, err := sized(data, 0)
		if err != nil {
			return nil, err
		}
		data = rest
		part, public := bytes.CutPrefix(part, []byte(vendor))
		if public && set == nil {
			set = new(Set)
		}
		for public && len(part) > 0 {
			list, rest, err := sized(part, 1)
			if err == nil && part[0] == tagFile {
				err = set.read(list)
			}
			if err != nil {
				return nil, err
			}
			part = rest
		}
	}
	return set, nil
}

// sized splits off a record whose size, which counts the whole record, follows lead bytes.
func sized(data []byte, lead int) (body, rest []byte, err error) {
	if len(data) < lead+4 {
		return nil, nil, errTruncated
	}
	size := int64(binary.LittleEndian.Uint32(data[lead:]))
	if size < int64(lead+4) || size > int64(len(data)) {
		return nil, nil, errTruncated
	}
	return data[lead+4 : size], data[size:], nil
}

func (s *Set) read(list []byte) error {
	for len(list) > 0 {
		tag, n := binary.Uvarint(list)
		if n <= 0 {
			return errTruncated
		}
		list = list[n:]
		isText := tag == tagCPURawName || tag == tagCPUName || tag > tagCompatibility && tag%2 == 1
		if !isText {
			value, n := binary.Uvarint(list)
			if n <= 0 {
				return errTruncated
			}
			list = list[n:]
			if tag > tagCPUName && tag < tagCount && tag != tagCompatibility && tag != tagNoDefaults {
				s.numbers[tag] = uint8(min(value, 255))
			}
		}
		if isText || tag == tagCompatibility { // which has a number and then text
			text, rest, ok := bytes.Cut(list, []byte{0})
			if !ok {
				return errTruncated
			}
			list = rest
			switch tag {
			case tagCPURawName:
				s.rawCPU = string(text)
			case tagCPUName:
				s.cpu = string(text)
			}
		}
	}
	return nil
}

// Encode returns a section that holds the attributes.
func (s *Set) Encode() []byte {
	var list []byte
	for i, text := range []string{s.rawCPU, s.cpu} {
		if text != "" {
			list = append(append(append(list, byte(tagCPURawName+i)), text...), 0)
		}
	}
	for tag, value := range s.numbers {
		if value != 0 {
			list = binary.AppendUvarint(append(list, byte(tag)), uint64(value))
		}
	}
	out := binary.LittleEndian.AppendUint32([]byte{'A'}, uint32(4+len(vendor)+5+len(list)))
	out = append(append(out, vendor...), tagFile)
	return append(binary.LittleEndian.AppendUint32(out, uint32(5+len(list))), list...)
}
