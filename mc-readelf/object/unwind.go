package object

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// ARM unwinds the stack with an index of pairs of words: a function's address, and then either 1 for "cannot unwind",
// up to three bytes of instructions, or the address of a longer entry in .ARM.extab. Addresses are 31-bit offsets from
// the word itself. The Exception Handling ABI for the Arm Architecture defines it, and the instructions in section 10.3.

// Place is an address, with the function that it lies in if there is a symbol for one.
type Place struct {
	Address uint64
	Symbol  string
	Offset  uint64 // from the symbol
}

// UnwindEntry says how to leave one function.
type UnwindEntry struct {
	Function    Place
	Word        uint32 // the second in the index
	InTable     bool
	Table       uint64 // the address of the longer entry, if InTable
	Personality *Place // if the entry names its own routine
	Model       int    // which of the ABI's routines applies, or -1
	Steps       []UnwindStep
}

// CannotUnwind is the Word of a function that exceptions may not leave.
const CannotUnwind = 1

// UnwindStep is one unwinding instruction.
type UnwindStep struct {
	Code []byte
	Text string
}

// Unwinder decodes ARM's unwinding tables.
type Unwinder struct {
	file      *File
	symbols   *Symbols
	functions []int // by address
	loaded    Loaded
	targets   map[uint32]map[uint64]int
}

// Unwinder prepares to decode the file's tables.
func (f *File) Unwinder() *Unwinder {
	u := &Unwinder{file: f, symbols: f.Symbols(f.Find(elf.SHT_SYMTAB)), loaded: f.Loaded(), targets: map[uint32]map[uint64]int{}}
	list := u.symbols.List
	for i := range list {
		if list[i].Value != 0 && elf.ST_TYPE(list[i].Info) == elf.STT_FUNC {
			u.functions = append(u.functions, i)
		}
	}
	slices.SortStableFunc(u.functions, func(a, b int) int { return cmp.Compare(list[a].Value, list[b].Value) })
	return u
}

// reference is a word that may be an address. In an object, a relocation gives its section or its undefined symbol.
type reference struct {
	word    uint32
	address uint64
	section uint32
	symbol  string
}

func (u *Unwinder) read(section uint32, offset uint64) reference {
	f := u.file
	if u.targets[section] == nil {
		u.targets[section] = map[uint64]int{}
		for _, table := range f.RelocationsFor(section) {
			for _, r := range table.List {
				if f.Type() == elf.ET_REL && table.Type(&r) == uint32(elf.R_ARM_PREL31) && int(elf.R_SYM64(r.Info)) < len(u.symbols.List) {
					u.targets[section][r.Off] = int(elf.R_SYM64(r.Info))
				}
			}
		}
	}
	c := f.cursor(f.Contents(section), offset)
	ref := reference{word: c.uint32()}
	if c.short {
		f.warnf("an unwinding entry lies outside section %d (%s)", section, f.SectionName(section))
	}
	base := f.Sections[section].Addr + offset
	if symbol, ok := u.targets[section][offset]; ok {
		base, ref.symbol = u.symbols.List[symbol].Value, u.symbols.Name(symbol)
		if index, ok := u.symbols.SectionOf(symbol); ok {
			ref.section, ref.symbol = index, ""
		}
	}
	ref.address = uint64(uint32(base) + uint32(int32(ref.word<<1)>>1))
	return ref
}

// place finds the function at an address, by the same bisection as GNU readelf so that both choose the same alias.
func (u *Unwinder) place(ref reference) Place {
	p := Place{Address: ref.address, Symbol: ref.symbol}
	address, nearest := ref.address&^1, uint64(1<<20)
	for low, high := 0, len(u.functions); low < high && nearest > 0 && ref.symbol == ""; {
		middle := (low + high) / 2
		i := u.functions[middle]
		start := u.symbols.Address(i)
		if section, _ := u.symbols.SectionOf(i); address-start < nearest && (ref.section == 0 || ref.section == section) {
			nearest = address - start
			p.Symbol, p.Offset = u.symbols.Name(i), nearest
		}
		if address < start {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return p
}

// Entries yields the entries of a section of type SHT_ARM_EXIDX.
func (u *Unwinder) Entries(index uint32) iter.Seq[UnwindEntry] {
	return func(yield func(UnwindEntry) bool) {
		for i := range uint64(len(u.file.Contents(index)) / 8) {
			second := u.read(index, 8*i+4)
			e := UnwindEntry{Function: u.place(u.read(index, 8*i)), Word: second.word, Model: -1}
			switch {
			case second.word>>31 != 0:
				u.decode(&e, index, 8*i+4)
			case second.word != CannotUnwind || second.section != 0:
				e.InTable, e.Table = true, second.address
				if section := cmp.Or(second.section, u.loaded.At(second.address)); section != 0 {
					u.decode(&e, section, second.address-u.file.Sections[section].Addr)
				} else {
					u.file.warnf("an unwinding entry points to %#x, which is in no section", second.address)
				}
			}
			if !yield(e) {
				return
			}
		}
	}
}

func (u *Unwinder) decode(e *UnwindEntry, section uint32, offset uint64) {
	first := u.read(section, offset)
	code := binary.BigEndian.AppendUint32(nil, first.word)
	if first.word>>31 == 0 {
		e.Personality = new(u.place(first))
		gcc := []string{"__gcc_personality_v0", "__gxx_personality_v0", "__gcj_personality_v0", "__gnu_objc_personality_v0"}
		if !slices.Contains(gcc, e.Personality.Symbol) {
			return // only that routine knows what follows
		}
		offset += 4
		code = binary.BigEndian.AppendUint32(nil, u.read(section, offset).word)
	} else if e.Model, code = int(code[0]&0x7f), code[1:]; e.Model > 2 {
		u.file.warnf("an unwinding entry uses the reserved model %d", e.Model)
		return
	}
	if e.Model != 0 { // a count of further words comes first
		for range code[0] {
			offset += 4
			code = binary.BigEndian.AppendUint32(code, u.read(section, offset).word)
		}
		code = code[1:]
	}
	for len(code) > 0 {
		size, text := unwindStep(code)
		if size > len(code) {
			u.file.warnf("an unwinding instruction is cut short")
			size, text = len(code), "[Truncated opcode]"
		}
		e.Steps, code = append(e.Steps, UnwindStep{code[:size], text}), code[size:]
	}
}

// unwindStep returns the size and the meaning of the first instruction in code.
func unwindStep(code []byte) (size int, text string) {
	op, next := int(code[0]), 0
	if len(code) > 1 {
		next = int(code[1])
	}
	popSet := func(prefix string, mask int) string {
		var registers []string
		for i := range 16 {
			if mask>>i&1 != 0 {
				registers = append(registers, fmt.Sprint(prefix, i))
			}
		}
		return "pop {" + strings.Join(registers, ", ") + "}"
	}
	popRange := func(prefix string, first, more int) string {
		if more == 0 {
			return fmt.Sprintf("pop {%s%d}", prefix, first)
		}
		return fmt.Sprintf("pop {%s%d-%s%d}", prefix, first, prefix, first+more)
	}
	switch {
	case op < 0x80:
		return 1, fmt.Sprintf("vsp = vsp %c %d", "+-"[op>>6], op&0x3f<<2+4)
	case op == 0x80 && next == 0:
		return 2, "Refuse to unwind"
	case op < 0x90:
		return 2, popSet("r", op&15<<12|next<<4)
	case op == 0x9d, op == 0x9f:
		return 1, "[Reserved]"
	case op < 0xa0:
		return 1, fmt.Sprintf("vsp = r%d", op&15)
	case op < 0xb0:
		return 1, popSet("r", (2<<(op&7)-1)<<4|op&8<<11)
	case op == 0xb0:
		return 1, "finish"
	case (op == 0xb1 || op == 0xc7) && (next == 0 || next > 15):
		return 2, "[Spare]"
	case op == 0xb1:
		return 2, popSet("r", next)
	case op == 0xc7:
		return 2, popSet("wCGR", next)
	case op == 0xb2:
		if n, size := binary.Uvarint(code[1:]); size > 0 {
			return 1 + size, fmt.Sprintf("vsp = vsp + %d", 4*n+0x204)
		}
		return len(code) + 1, ""
	case op == 0xb3, op == 0xc9:
		return 2, popRange("D", next>>4, next&15)
	case op == 0xc8:
		return 2, popRange("D", 16+next>>4, next&15)
	case op == 0xb4:
		return 1, "pop {ra_auth_code}"
	case op == 0xb5:
		return 1, "vsp as modifier for PAC validation"
	case op&0xf8 == 0xb8, op&0xf8 == 0xd0:
		return 1, popRange("D", 8, op&7)
	case op == 0xc6:
		return 2, popRange("wR", next>>4, next&15)
	case op&0xf8 == 0xc0:
		return 1, popRange("wR", 10, op&7)
	}
	return 1, "[unsupported opcode]"
}
