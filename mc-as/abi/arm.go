package abi

import "mc/lib/ir"

// The rules of AAPCS64 and AAPCS32 are numbered in their sections "Parameter passing".

func (p *planner) aarch64Result(t ir.Type) {
	shape := p.shape(t)
	switch n := floatCount(shape); {
	case n > 0:
		for i := range n {
			p.give(floatPart(Float0+Reg(i), shape.Element, i))
		}
	case shape.Size > 16 || shape.Opaque:
		p.InMemory = true
		p.pass(p.intPart(8, 0, 8))
	default:
		for at := int64(0); at < shape.Size; at += 8 {
			p.give(p.intPart(Reg(at/8), at, shape.Size))
		}
	}
}

func (p *planner) aarch64Arg(t ir.Type) {
	shape := p.shape(t)
	align := min(shape.Align, 16)
	switch n := floatCount(shape); {
	case n > 0 && p.Floats+n <= 8:
		for i := range n {
			p.pass(floatPart(p.nextFloat(), shape.Element, i))
		}
	case n > 0:
		p.Floats = 8
		p.push(t, 0, align)
	case shape.Size > 16 || shape.Opaque:
		p.aarch64Arg(ir.L)
		p.Args[len(p.Args)-1].Indirect = true
	case shape.Size > 0:
		if align == 16 {
			p.Ints += p.Ints & 1
		}
		if p.Ints+int(shape.Size+7)/8 > 8 {
			p.Ints = 8
			p.push(t, 0, align)
			return
		}
		for at := int64(0); at < shape.Size; at += 8 {
			p.pass(p.intPart(p.nextInt(), at, shape.Size))
		}
	}
}

// armFloats returns how many floating-point registers a value wants. Variadic functions use none, even for a result.
func (p *planner) armFloats(shape ir.Layout) int {
	if p.Variadic {
		return 0
	}
	return floatCount(shape)
}

// vfpPart returns member n of a value that starts at the given single-precision register.
func vfpPart(first int, element ir.Type, n int) Part {
	single := first + n*int(element.Size()/4)
	part := floatPart(Float0+Reg(single/2), element, n)
	part.Upper = single%2 == 1
	return part
}

func (p *planner) armResult(t ir.Type) {
	shape := p.shape(t)
	switch n := p.armFloats(shape); {
	case n > 0:
		for i := range n {
			p.give(vfpPart(0, shape.Element, i))
		}
	case t.IsAggregate() && shape.Size > 4:
		p.InMemory = true
		p.armArg(ir.W)
	default:
		for at := int64(0); at < shape.Size; at += 4 {
			p.give(p.intPart(Reg(at/4), at, shape.Size))
		}
	}
}

func (p *planner) armArg(t ir.Type) {
	shape := p.shape(t)
	align := min(shape.Align, 8)
	if n := p.armFloats(shape); n > 0 {
		// The lowest free run is taken, so a single can fill the gap that a double left.
		run := uint32(1)<<(shape.Size/4) - 1
		for first := 0; run<<first < 1<<16; first += int(shape.Element.Size() / 4) {
			if p.singles&(run<<first) == 0 {
				p.singles |= run << first
				for i := range n {
					p.pass(vfpPart(first, shape.Element, i))
				}
				return
			}
		}
		p.singles = 1<<16 - 1
		p.push(t, 0, align)
		return
	}
	if shape.Size == 0 {
		return
	}
	if align == 8 {
		p.Ints += p.Ints & 1
	}
	// An aggregate may straddle registers and stack, but only if nothing is on the stack yet.
	if int64(p.Ints)*4+shape.Size > 16 && p.Stack > 0 {
		p.Ints = 4
	}
	at := int64(0)
	for ; at < shape.Size && p.Ints < 4; at += 4 {
		p.pass(p.intPart(p.nextInt(), at, shape.Size))
	}
	if at < shape.Size {
		p.push(t, at, align)
	}
}
