package compile

// On arm, each code section has an index, .ARM.exidx, with two words for each function: its address, and its unwinding
// instructions or, if there are more than three bytes of those, their place in .ARM.extab. See the "Exception Handling
// ABI for the Arm Architecture", sections 6 and 7.
//
// An assembler would also refer to the routine that reads these forms. Every unwinder contains it, so we do not,
// and a program that never unwinds needs no library for it.

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"mc/lib/elffile"
	"mc/mc-as/object"
)

const (
	cannotUnwind = 1
	shortForm    = 0x80
	longForm     = 0x81 // the next byte counts the further words
	finish       = 0xb0
)

func (c *compiler) addUnwindIndexes() {
	const prel31 = uint32(elf.R_ARM_PREL31)
	indexes, tables := map[*object.Section]*object.Section{}, map[*object.Section]*object.Section{}
	companion := func(of map[*object.Section]*object.Section, code *object.Section, model object.Section) *object.Section {
		if of[code] == nil {
			model.Align, model.Group = 4, code.Group
			if code.Name != text.name {
				model.Name += code.Name
			}
			of[code] = c.addSection(&model)
		}
		return of[code]
	}
	for _, f := range c.emitted {
		// An entry holds until the next one, so a naked function needs its own only after another's.
		if f.Naked && indexes[f.section] == nil || f.section.Flags&executable != executable {
			continue
		}
		index := companion(indexes, f.section,
			object.Section{Name: ".ARM.exidx", Type: elffile.SectionARMExidx, Flags: readOnly | elf.SHF_LINK_ORDER, Link: f.section})
		c.reference(index, 4, prel31, c.anchor(f.section), f.offset)
		switch steps := f.code.Unwind; {
		case f.Naked:
			index.Data = binary.LittleEndian.AppendUint32(index.Data, cannotUnwind)
		case len(steps) <= 3:
			index.Data = appendUnwinding(index.Data, []byte{shortForm}, steps)
		default:
			table := companion(tables, f.section, object.Section{Name: ".ARM.extab", Type: progbits, Flags: readOnly})
			c.reference(index, 4, prel31, c.anchor(table), table.Size())
			table.Data = appendUnwinding(table.Data, []byte{longForm, byte(len(steps)+1) / 4}, steps)
			table.Data = append(table.Data, 0, 0, 0, 0) // ends the list of handlers
		}
	}
}

// appendUnwinding packs instructions into words, from the most significant byte down.
func appendUnwinding(out, form, steps []byte) []byte {
	for word := range slices.Chunk(append(form, steps...), 4) {
		out = binary.LittleEndian.AppendUint32(out, binary.BigEndian.Uint32(append(word, finish, finish, finish)))
	}
	return out
}
