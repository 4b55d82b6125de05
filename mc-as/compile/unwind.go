package compile

// .eh_frame tells a debugger, a profiler or a C++ exception how to get from any instruction to the caller's frame.
// It is one common entry, then an entry for each function with a program of DWARF's call frame instructions.
// See the Linux Standard Base, "Exception Frames", and DWARF 4, section 6.4.

import (
	"encoding/binary"

	"mc/mc-as/mach"
	"mc/mc-as/object"
)

// Call frame instructions. The first three have an operand in their low six bits.
const (
	cfaAdvance      = 0x40
	cfaOffset       = 0x80
	cfaRestore      = 0xc0
	cfaAdvance1     = 0x02
	cfaAdvance4     = 0x04
	cfaOffsetLong   = 0x05
	cfaRestoreLong  = 0x06
	cfaRemember     = 0x0a
	cfaRecall       = 0x0b
	cfaDefine       = 0x0c
	cfaDefineOffset = 0x0e

	pcRelative32 = 0x1b // the encoding of a function's address
)

func (c *compiler) addUnwindTables() {
	word := c.file.Target.Arch.PtrSize()
	var s *object.Section
	// entry appends an entry, which starts with its length and is padded with instructions that do nothing.
	entry := func(fill func()) {
		start := len(s.Data)
		s.Data = append(s.Data, 0, 0, 0, 0)
		fill()
		s.Data = append(s.Data, make([]byte, -len(s.Data)&(word-1))...)
		putLength(s.Data, start)
	}
	for _, f := range c.emitted {
		if f.Naked {
			continue
		}
		if s == nil {
			s = c.addSection(&object.Section{Name: ".eh_frame", Type: progbits, Flags: readOnly, Align: int64(word)})
			entry(func() {
				s.Data = append(s.Data, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, byte(-word&0x7f), c.set.ReturnColumn, 1, pcRelative32)
				s.Data = appendCFI(s.Data, c.set.Entry, word, len(f.code.Text))
			})
		}
		entry(func() {
			s.Data = binary.LittleEndian.AppendUint32(s.Data, uint32(len(s.Data))) // back to the common entry
			c.reference(s, 4, c.set.Rel32, c.anchor(f.section), f.offset)
			s.Data = append(binary.LittleEndian.AppendUint32(s.Data, uint32(len(f.code.Text))), 0)
			s.Data = appendCFI(s.Data, f.code.CFI, word, len(f.code.Text))
		})
	}
}

// appendCFI encodes the steps that come before the end of the code.
func appendCFI(out []byte, steps []mach.CFIAt, word, end int) []byte {
	at, base := int32(0), -1 // the register that the CFA is known to follow
	for _, step := range steps {
		switch advance := step.Offset - at; {
		case int(step.Offset) >= end:
			return out
		case advance > 0xff:
			out = binary.LittleEndian.AppendUint32(append(out, cfaAdvance4), uint32(advance))
		case advance > 0x3f:
			out = append(out, cfaAdvance1, byte(advance))
		case advance > 0:
			out = append(out, cfaAdvance|byte(advance))
		}
		register := func(short, long byte) []byte {
			if step.Reg > 0x3f {
				return append(out, long, step.Reg)
			}
			return append(out, short|step.Reg)
		}
		at = step.Offset
		switch step.Kind {
		case mach.CFAIs:
			if int(step.Reg) == base {
				out = append(out, cfaDefineOffset)
			} else {
				out = append(out, cfaDefine, step.Reg)
			}
			out, base = binary.AppendUvarint(out, uint64(step.Value)), int(step.Reg)
		case mach.SavedAt:
			out = binary.AppendUvarint(register(cfaOffset, cfaOffsetLong), uint64(int(step.Value)/word))
		case mach.Restored:
			out = register(cfaRestore, cfaRestoreLong)
		case mach.Remember:
			out = append(out, cfaRemember)
		case mach.Recall:
			out, base = append(out, cfaRecall), -1
		}
	}
	return out
}
