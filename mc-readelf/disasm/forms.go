package disasm

import (
	"math/bits"
	"strconv"
	"strings"
	"sync"
)

// A form is an encoding and its text. The encoding is drawn as in Arm's manual, with a letter for each bit of a field.
// In the text, braces stand for an operand made of the fields named, joined from left to right:
//
//	{Dd}        a register
//	{#i}        a number; {#i*4} and {#i+1} adjust it
//	{?c}        a condition
//	{o:add|sub} a choice, where "_" is nothing, and a missing one means that the form does not apply
//	{list}      an operand with rules of its own; see (*operands).special
type form struct {
	mask, value uint32
	fields      [128]uint32 // the bits of each letter
	text        string
}

// table compiles pairs of encoding and text on first use. The first form that applies wins.
func table(pairs ...string) func() []form {
	return sync.OnceValue(func() []form {
		forms := make([]form, len(pairs)/2)
		for i := range forms {
			f := &forms[i]
			f.text = pairs[2*i+1]
			encoding := strings.ReplaceAll(pairs[2*i], " ", "")
			for at, c := range []byte(encoding) {
				bit := uint32(1) << (len(encoding) - 1 - at)
				f.fields[c] |= bit
				if c == '0' || c == '1' {
					f.mask |= bit
				}
			}
			f.value = f.fields['1']
		}
		return forms
	})
}

// match returns the text and the target of an instruction.
func match(forms []form, word uint32, address uint64) (Instruction, bool) {
	for i := range forms {
		if word&forms[i].mask == forms[i].value {
			o := operands{form: &forms[i], word: word, address: uint32(address)}
			if o.expand() {
				return o.in, true
			}
		}
	}
	return Instruction{}, false
}

// operands is an instruction seen through a form.
type operands struct {
	*form
	word, address uint32
	in            Instruction
}

func (o *operands) field(letters string) uint32 {
	var value uint32
	for _, letter := range []byte(letters) {
		for mask := o.fields[letter]; mask != 0; {
			top := bits.Len32(mask) - 1
			value, mask = value<<1|o.word>>top&1, mask&^(1<<top)
		}
	}
	return value
}

var (
	registers  = strings.Fields("r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 sl fp ip sp lr pc")
	conditions = strings.Split("eq,ne,cs,cc,mi,pl,vs,vc,hi,ls,ge,lt,gt,le,,", ",")
)

func decimal(n uint32) string { return strconv.FormatUint(uint64(n), 10) }

func (o *operands) expand() bool {
	var text []byte
	for rest := o.text; rest != ""; {
		var plain, operand string
		plain, rest, _ = strings.Cut(rest, "{")
		operand, rest, _ = strings.Cut(rest, "}")
		shown, ok := o.operand(operand)
		if !ok {
			return false
		}
		text = append(append(text, plain...), shown...)
	}
	o.in.Text = string(text)
	return true
}

func (o *operands) operand(operand string) (string, bool) {
	letters, choices, isChoice := strings.Cut(operand, ":")
	switch {
	case operand == "":
		return "", true
	case isChoice:
		for range o.field(letters) {
			_, choices, _ = strings.Cut(choices, "|")
		}
		choice, _, _ := strings.Cut(choices, "|")
		return strings.TrimPrefix(choice, "_"), choice != ""
	case operand[0] == '?':
		return conditions[o.field(operand[1:])], o.field(operand[1:]) != 15
	case operand[0] == '#':
		value, last := o.field(strings.TrimRight(operand[1:], "*+124")), len(operand)-1
		switch amount := uint32(operand[last] - '0'); operand[last-1] {
		case '*':
			value *= amount
		case '+':
			value += amount
		}
		return decimal(value), true
	case len(operand) <= 2:
		return registers[o.field(operand)], true
	}
	return o.special(operand), true
}

func (o *operands) special(name string) string {
	target := func(address uint32) string {
		o.in.Target, o.in.HasTarget = uint64(address), true
		return hex(uint64(address))
	}
	pc := o.address + 4
	signed := func(value uint32, width int) uint32 { return uint32(int32(value<<(32-width)) >> (32 - width)) }
	width := bits.OnesCount32(o.fields['i'])
	switch name {
	case "list", "list+lr", "list+pc":
		mask := o.field("r")
		if name == "list+lr" {
			mask |= o.field("x") << 14
		} else {
			mask |= o.field("x") << 15
		}
		var list []string
		for ; mask != 0; mask &= mask - 1 {
			list = append(list, registers[bits.TrailingZeros32(mask)])
		}
		return "{" + strings.Join(list, ", ") + "}"
	case "back": // the 16-bit ldmia updates its base unless it loads it
		return [...]string{"!", ""}[o.field("r")>>o.field("n")&1]
	case "floats":
		kind, first, count := "s", o.field("dD"), o.word&0xff
		if o.word>>8&1 == 1 {
			kind, first, count = "d", o.field("Dd"), count/2
		}
		if count <= 1 {
			return "{" + kind + decimal(first) + "}"
		}
		return "{" + kind + decimal(first) + "-" + kind + decimal(first+count-1) + "}"
	case "near":
		return target(pc + 2*signed(o.field("i"), width))
	case "forward":
		return target(pc + 2*o.field("i"))
	case "conditional":
		return target(pc + 2*signed(o.field("sKJi"), 20))
	case "far", "far+a32":
		flip := (o.field("s") ^ 1) * 3 << 21 // I1 and I2 are J1 and J2, inverted unless the sign is set
		if name == "far+a32" {
			pc &^= 3
		}
		return target(pc + 2*signed(o.field("sJKi")^flip, 24))
	case "pool":
		return target(pc&^3 + 4*o.field("i"))
	case "pool12":
		return target(pc&^3 + o.field("i")*(2*o.field("u")-1))
	case "constant": // ThumbExpandImm
		i := o.field("i")
		if i >= 0x400 {
			return decimal(bits.RotateLeft32(i&0x7f|0x80, -int(i>>7)))
		}
		return decimal(i & 0xff * [...]uint32{1, 0x00010001, 0x01000100, 0x01010101}[i>>8])
	case "amount": // of a shift right, where 0 means 32
		return decimal((o.field("i")+31)%32 + 1)
	case "shift":
		switch kind := o.field("y"); {
		case o.field("yi") == 0:
			return ""
		case kind == 3 && o.field("i") == 0:
			return ", rrx"
		default:
			return ", " + [...]string{"lsl", "lsr", "asr", "ror"}[kind] + " #" + o.special("amount")
		}
	case "width":
		return decimal(o.field("b") + 1 - o.field("i"))
	case "address", "address*4":
		offset, base := o.field("i"), "["+registers[o.field("n")]
		if name == "address*4" {
			offset *= 4
		}
		shown := [...]string{", #-", ", #"}[o.field("u")] + decimal(offset)
		switch {
		case o.field("p") == 0:
			return base + "]" + shown
		case o.field("w") == 1:
			return base + shown + "]!"
		case offset == 0:
			return base + "]"
		}
		return base + shown + "]"
	case "then":
		mask, text := o.field("m"), ""
		for ; mask&7 != 0; mask = mask << 1 & 15 {
			text += [...]string{"t", "e"}[mask>>3^o.field("c")&1]
		}
		return text
	}
	panic("unknown operand " + name)
}
