package arch

// What i386 and x86-64 share.

// Opcodes and prefixes.
const (
	x86Add         = 0x03 // add r/m, reg
	x86AddressSize = 0x67 // a prefix that a direct call ignores
	x86Push        = 0x68
	x86Test        = 0x85
	x86Load        = 0x8b // mov r/m, reg
	x86Lea         = 0x8d
	x86Nop         = 0x90
	x86Trap        = 0xcc
	x86Call        = 0xe8
	x86Jump        = 0xe9
	x86Indirect    = 0xff // call, jump or push, as the ModRM byte says

	x86Nop4 = "\x0f\x1f\x40\x00"
)

// isBareDisplacement reports whether a ModRM byte names no base register: the operand is then absolute on i386,
// and counted from %rip on x86-64.
func isBareDisplacement(modRM byte) bool { return modRM&0xc7 == 0x05 }

// x86ImmediateForm returns the encoding of "op $imm32, %reg" given that of "op memory, %reg".
func x86ImmediateForm(op, modRM byte) (newOp, newModRM byte, ok bool) {
	reg := 0xc0 | modRM>>3&7
	switch {
	case op == x86Load:
		return 0xc7, reg, true
	case op == x86Test:
		return 0xf7, reg, true
	case op&0xc7 == x86Add: // or adc, and, cmp, or, sbb, sub, xor
		return 0x81, reg | op&0x38, true
	}
	return 0, 0, false
}

// x86DescriptorCall removes "call *x@tlscall(%eax)", since the register already holds its result.
func x86DescriptorCall(s *Site, goal Goal) bool {
	if goal == AsIs {
		return false
	}
	if !s.has(0, "\xff\x10") {
		return s.fail("call *x@tlscall")
	}
	s.patch(0, 0x66, x86Nop)
	return s.become(&nothing, 0)
}

// x86PLT describes entries of the form
//
//	jmp *slot; lazy: push $argument; jmp header
//
// where jump writes the first instruction, in 6 bytes. Under indirect branch tracking both halves need a landing pad.
func x86PLT(opts Options, pad string, jump func(b []byte, place uint64, e *PLTEntry) (argument int)) PLT {
	size := 32
	if !opts.Landing {
		size, pad = 16, ""
	}
	return PLT{HeaderSize: 16, EntrySize: size, WriteEntry: func(b []byte, e PLTEntry) uint64 {
		n := copy(b, pad)
		argument := jump(b[n:], e.Addr+uint64(n), &e)
		n += 6
		lazy := e.Addr + uint64(n)
		n += copy(b[n:], pad)
		b[n], b[n+5] = x86Push, x86Jump
		le.PutUint32(b[n+1:], uint32(argument))
		le.PutUint32(b[n+6:], uint32(e.Table-e.Addr-uint64(n+10)))
		for n += 10; n < size; n++ {
			b[n] = x86Trap
		}
		return lazy
	}}
}
