package link

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"math"

	"mc/mc-ld/arch"
)

// form is a shortcut for a type of relocation that fills in a field of an instruction.
type form struct {
	arch.Field
	sumMask, placeMask uint64 // the value is the symbol plus the addend, less the place, each under its mask
	least, span        uint64 // it must lie from least to least+span
	align              uint8
	exists, calls      bool
}

// addForm gives a type of relocation its form, if it has one.
func (l *linker) addForm(typ int, kind *arch.Reloc) {
	f := form{sumMask: math.MaxUint64, span: math.MaxUint64, align: kind.Align, exists: true, calls: kind.Of == arch.Call}
	field, least, most := kind.Field, kind.Min, kind.Max
	if b := kind.Branch; b != nil {
		field, least, most, f.align = b.Field, -1<<(b.Bits-1), 1<<(b.Bits-1)-1, 3
	}
	if cmp.Or(least, most) != 0 {
		f.least, f.span = uint64(least), uint64(most-least)
	}
	switch kind.From {
	case arch.Zero:
	case arch.Place:
		f.placeMask = math.MaxUint64
	case arch.Page:
		f.sumMask, f.placeMask = pageMask, pageMask
	default:
		return
	}
	if field != nil {
		f.Field = *field
		l.forms = append(append(l.forms, make([]form, typ-len(l.forms))...), f)
	}
}

// putInstructions is putNumbers for code whose relocations have forms.
//
//go:noinline
func (p *patch) putInstructions(rels []elf.Rela64, forms []form) int {
	out := p.out[:len(p.in)]
	for i := range rels {
		r := &rels[i]
		index, typ, offset := r.Info>>32, uint32(r.Info), r.Off-p.base
		if index >= uint64(len(p.targets)) || int(typ) >= len(forms) || offset >= uint64(len(out)) || offset+4 > uint64(len(out)) {
			return i
		}
		f, t := &forms[typ], p.targets[index]
		if !t.isPlain() {
			if t < firstPLT || !f.calls {
				return i
			}
			t += relocTarget(p.plt) - firstPLT
		}
		sum := uint64(t) + uint64(r.Addend)
		value := sum&f.sumMask - (p.addr+offset)&f.placeMask
		if !f.exists || value-f.least > f.span || uint8(sum|value)&f.align != 0 {
			return i
		}
		code := out[offset : offset+4 : len(out)]
		binary.LittleEndian.PutUint32(code, f.Insert(binary.LittleEndian.Uint32(code), value))
	}
	return len(rels)
}
