package abi

import "mc/lib/ir"

// eightbytes classifies a value as the System V AMD64 psABI does in "Parameter Passing". The parts that it returns
// have no registers yet. An eightbyte that holds only padding takes none.
func (p *planner) eightbytes(t ir.Type) (parts [2]Part, ints, floats int, inMemory bool) {
	shape := p.shape(t)
	if shape.Opaque || shape.Size > 16 {
		return parts, 0, 0, true
	}
	for at := int64(0); at < shape.Size; at += 8 {
		part := p.intPart(0, at, shape.Size)
		switch {
		case byte(shape.IntBytes>>at) != 0:
			parts[ints+floats] = part
			ints++
		case byte(shape.FloatBytes>>at) != 0:
			part.Type += ir.S - ir.W
			parts[ints+floats] = part
			floats++
		}
	}
	return parts, ints, floats, false
}

func (p *planner) amd64Result(t ir.Type) {
	parts, ints, floats, inMemory := p.eightbytes(t)
	if inMemory {
		p.InMemory, p.ReturnsPointer = true, true
		p.amd64Arg(ir.L)
	}
	nextInt, nextFloat := Reg(0), Float0 // rax then rdx, xmm0 then xmm1
	for _, part := range parts[:ints+floats] {
		if part.Type.IsFloat() {
			part.Reg, nextFloat = nextFloat, nextFloat+1
		} else {
			part.Reg, nextInt = nextInt, 2
		}
		p.give(part)
	}
}

func (p *planner) amd64Arg(t ir.Type) {
	parts, ints, floats, inMemory := p.eightbytes(t)
	if inMemory || p.Ints+ints > 6 || p.Floats+floats > 8 {
		p.push(t, 0, p.shape(t).Align)
		return
	}
	for _, part := range parts[:ints+floats] {
		if part.Type.IsFloat() {
			part.Reg = p.nextFloat()
		} else {
			part.Reg = p.nextInt()
		}
		p.pass(part)
	}
}

func (p *planner) i386Result(t ir.Type) {
	switch {
	case t.IsAggregate():
		p.InMemory, p.ReturnsPointer, p.Pops = true, true, 4
		p.i386Arg(ir.W)
	case t.IsFloat():
		p.X87 = true
		p.give(floatPart(Float0, t, 0))
	default:
		p.give(p.intPart(0, 0, 4))
		if t == ir.L {
			p.give(p.intPart(2, 4, 8))
		}
	}
}

func (p *planner) i386Arg(t ir.Type) {
	if p.shape(t).Size > 0 {
		p.push(t, 0, 4)
	}
}
