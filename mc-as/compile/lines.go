package compile

// Lines are DWARF 4. A debugger finds a line table only through a compilation unit, so there is one,
// which holds nothing but the names and addresses of the functions.

import (
	"debug/dwarf"
	"encoding/binary"
	"slices"

	"mc/lib/version"
	"mc/mc-as/object"
)

// The forms of attributes, and the opcodes of line programs.
const (
	formAddress = 0x01
	formData4   = 0x06
	formString  = 0x08
	formByte    = 0x0b
	formFlag    = 0x0c
	formOffset  = 0x17

	lineCopy        = 1
	lineAdvance     = 2
	lineStep        = 3
	lineFile        = 4
	lineColumn      = 5
	lineEndSequence = 1 // these two follow a zero and a length
	lineSetAddress  = 2

	lineBase, lineRange, opcodeBase = -5, 14, 13

	dwarfVersion = 4
	languageC99  = 0x0c // it is what debuggers assume least about
)

// abbreviations describes the unit (1) and a function (2).
var abbreviations = []byte{
	1, byte(dwarf.TagCompileUnit), 1,
	byte(dwarf.AttrProducer), formString, byte(dwarf.AttrLanguage), formByte, byte(dwarf.AttrName), formString,
	byte(dwarf.AttrStmtList), formOffset, byte(dwarf.AttrLowpc), formAddress, byte(dwarf.AttrRanges), formOffset, 0, 0,
	2, byte(dwarf.TagSubprogram), 0,
	byte(dwarf.AttrName), formString, byte(dwarf.AttrExternal), formFlag,
	byte(dwarf.AttrLowpc), formAddress, byte(dwarf.AttrHighpc), formData4, 0, 0,
	0,
}

func appendString(out []byte, s string) []byte { return append(append(out, s...), 0) }

// appendSigned appends a number in signed LEB128.
func appendSigned(out []byte, n int64) []byte {
	for ; n < -64 || n > 63; n >>= 7 {
		out = append(out, byte(n)|0x80)
	}
	return append(out, byte(n)&0x7f)
}

// putLength fills in the four bytes at an offset with the number of bytes after them.
func putLength(data []byte, at int) { binary.LittleEndian.PutUint32(data[at:], uint32(len(data)-at-4)) }

func (c *compiler) addLines() {
	var funcs []*function
	var files []string
	numbers := map[string]int{}
	for _, f := range c.emitted {
		if len(f.code.Lines) == 0 {
			continue
		}
		funcs = append(funcs, f)
		if numbers[f.File] == 0 {
			files = append(files, f.File)
			numbers[f.File] = len(files)
		}
	}
	if funcs == nil {
		return
	}
	section := func(name string) *object.Section { return c.addSection(&object.Section{Name: name, Type: progbits}) }
	info, abbrev, ranges, lines := section(".debug_info"), section(".debug_abbrev"), section(".debug_ranges"), section(".debug_line")
	word := c.file.Target.Arch.PtrSize()
	abbrev.Data = slices.Clip(abbreviations)

	info.Data = []byte{0, 0, 0, 0, dwarfVersion, 0}
	c.reference(info, 4, c.set.Abs32, c.anchor(abbrev), 0)
	info.Data = appendString(append(info.Data, byte(word), 1), "mc-as "+version.Number)
	main := funcs[max(slices.IndexFunc(funcs, func(f *function) bool { return f.Export }), 0)]
	info.Data = appendString(append(info.Data, languageC99), main.File)
	c.reference(info, 4, c.set.Abs32, c.anchor(lines), 0)
	info.Data = append(info.Data, make([]byte, word)...)
	c.reference(info, 4, c.set.Abs32, c.anchor(ranges), 0)

	lines.Data = []byte{0, 0, 0, 0, dwarfVersion, 0, 0, 0, 0, 0, 1, 1, 1, lineBase & 0xff, lineRange, opcodeBase}
	lines.Data = append(lines.Data, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0) // the opcodes' operands, and no folders
	for _, name := range files {
		lines.Data = append(appendString(lines.Data, name), 0, 0, 0)
	}
	lines.Data = append(lines.Data, 0)
	putLength(lines.Data, 6)

	for _, f := range funcs {
		external := byte(0)
		if f.Global() {
			external = 1
		}
		info.Data = append(appendString(append(info.Data, 2), f.Name), external)
		c.codeAddress(info, f, 0)
		info.Data = binary.LittleEndian.AppendUint32(info.Data, uint32(len(f.code.Text)))
		c.codeAddress(ranges, f, 0)
		c.codeAddress(ranges, f, len(f.code.Text))
		c.lineProgram(lines, f, numbers[f.File])
	}
	info.Data, ranges.Data = append(info.Data, 0), append(ranges.Data, make([]byte, 2*word)...)
	putLength(info.Data, 0)
	putLength(lines.Data, 0)
}

// codeAddress appends the address of a place in a function to a section.
func (c *compiler) codeAddress(s *object.Section, f *function, offset int) {
	word := c.file.Target.Arch.PtrSize()
	c.reference(s, word, c.addressReloc(int64(word)), c.anchor(f.section), f.offset+int64(offset))
}

func (c *compiler) lineProgram(s *object.Section, f *function, file int) {
	s.Data = append(s.Data, 0, byte(1+c.file.Target.Arch.PtrSize()), lineSetAddress)
	c.codeAddress(s, f, 0)
	out := binary.AppendUvarint(append(s.Data, lineFile), uint64(file))
	var at, column int32
	line := int64(1)
	for _, row := range f.code.Lines {
		if row.Column != column {
			out = binary.AppendUvarint(append(out, lineColumn), uint64(row.Column))
		}
		step, advance := int64(row.Line.Line)-line, int64(row.Offset-at)
		if special := step - lineBase + lineRange*advance + opcodeBase; step >= lineBase && step < lineBase+lineRange && special <= 0xff {
			out = append(out, byte(special))
		} else {
			out = binary.AppendUvarint(append(out, lineAdvance), uint64(advance))
			out = append(appendSigned(append(out, lineStep), step), lineCopy)
		}
		at, line, column = row.Offset, int64(row.Line.Line), row.Column
	}
	out = binary.AppendUvarint(append(out, lineAdvance), uint64(len(f.code.Text)-int(at)))
	s.Data = append(out, 0, 1, lineEndSequence)
}
