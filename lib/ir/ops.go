package ir

// Op is an instruction's operation. Each is named as it is written.
type Op uint8

// The operations. Each run of comparisons has its conditions in the same order.
const (
	Nop Op = iota
	Add
	Sub
	Mul
	Div
	Neg
	Udiv
	Rem
	Urem
	And
	Or
	Xor
	Sar
	Shr
	Shl

	Ceqw
	Cnew
	Csltw
	Csgew
	Cslew
	Csgtw
	Cultw
	Cugew
	Culew
	Cugtw
	Ceql
	Cnel
	Csltl
	Csgel
	Cslel
	Csgtl
	Cultl
	Cugel
	Culel
	Cugtl
	Ceqs
	Cnes
	Clts
	Cges
	Cles
	Cgts
	Cos
	Cuos
	Ceqd
	Cned
	Cltd
	Cged
	Cled
	Cgtd
	Cod
	Cuod

	Storeb
	Storeh
	Storew
	Storel
	Stores
	Stored
	Loadsb
	Loadub
	Loadsh
	Loaduh
	Loadsw
	Loaduw
	Load
	Blit
	Alloc4
	Alloc8
	Alloc16

	Extsb
	Extub
	Extsh
	Extuh
	Extsw
	Extuw
	Exts
	Truncd
	Stosi
	Stoui
	Dtosi
	Dtoui
	Swtof
	Uwtof
	Sltof
	Ultof
	Cast
	Copy

	Vastart
	Vaarg
	Dbgloc
	Raw
	Call
	Syscall
	Phi
	numOps
)

// opInfo describes an operation. Results lists the classes that it can have, with '-' for no result.
// Operands has a class for each: 'm' is an address, '=' the result's class, '~' the other class of the result's size,
// and '#' a number.
type opInfo struct{ name, results, operands string }

var ops = [numOps]opInfo{
	Nop: {"nop", "-", ""},
	Add: {"add", "wlsd", "=="}, Sub: {"sub", "wlsd", "=="}, Mul: {"mul", "wlsd", "=="}, Div: {"div", "wlsd", "=="},
	Neg: {"neg", "wlsd", "="}, Udiv: {"udiv", "wl", "=="}, Rem: {"rem", "wl", "=="}, Urem: {"urem", "wl", "=="},
	And: {"and", "wl", "=="}, Or: {"or", "wl", "=="}, Xor: {"xor", "wl", "=="},
	Sar: {"sar", "wl", "=w"}, Shr: {"shr", "wl", "=w"}, Shl: {"shl", "wl", "=w"},

	Ceqw: {"ceqw", "wl", "ww"}, Cnew: {"cnew", "wl", "ww"},
	Csltw: {"csltw", "wl", "ww"}, Csgew: {"csgew", "wl", "ww"}, Cslew: {"cslew", "wl", "ww"}, Csgtw: {"csgtw", "wl", "ww"},
	Cultw: {"cultw", "wl", "ww"}, Cugew: {"cugew", "wl", "ww"}, Culew: {"culew", "wl", "ww"}, Cugtw: {"cugtw", "wl", "ww"},
	Ceql: {"ceql", "wl", "ll"}, Cnel: {"cnel", "wl", "ll"},
	Csltl: {"csltl", "wl", "ll"}, Csgel: {"csgel", "wl", "ll"}, Cslel: {"cslel", "wl", "ll"}, Csgtl: {"csgtl", "wl", "ll"},
	Cultl: {"cultl", "wl", "ll"}, Cugel: {"cugel", "wl", "ll"}, Culel: {"culel", "wl", "ll"}, Cugtl: {"cugtl", "wl", "ll"},
	Ceqs: {"ceqs", "wl", "ss"}, Cnes: {"cnes", "wl", "ss"}, Clts: {"clts", "wl", "ss"}, Cges: {"cges", "wl", "ss"},
	Cles: {"cles", "wl", "ss"}, Cgts: {"cgts", "wl", "ss"}, Cos: {"cos", "wl", "ss"}, Cuos: {"cuos", "wl", "ss"},
	Ceqd: {"ceqd", "wl", "dd"}, Cned: {"cned", "wl", "dd"}, Cltd: {"cltd", "wl", "dd"}, Cged: {"cged", "wl", "dd"},
	Cled: {"cled", "wl", "dd"}, Cgtd: {"cgtd", "wl", "dd"}, Cod: {"cod", "wl", "dd"}, Cuod: {"cuod", "wl", "dd"},

	Storeb: {"storeb", "-", "wm"}, Storeh: {"storeh", "-", "wm"}, Storew: {"storew", "-", "wm"},
	Storel: {"storel", "-", "lm"}, Stores: {"stores", "-", "sm"}, Stored: {"stored", "-", "dm"},
	Loadsb: {"loadsb", "wl", "m"}, Loadub: {"loadub", "wl", "m"}, Loadsh: {"loadsh", "wl", "m"},
	Loaduh: {"loaduh", "wl", "m"}, Loadsw: {"loadsw", "wl", "m"}, Loaduw: {"loaduw", "wl", "m"},
	Load: {"load", "wlsd", "m"}, Blit: {"blit", "-", "mm#"},
	Alloc4: {"alloc4", "wl", "m"}, Alloc8: {"alloc8", "wl", "m"}, Alloc16: {"alloc16", "wl", "m"},

	Extsb: {"extsb", "wl", "w"}, Extub: {"extub", "wl", "w"}, Extsh: {"extsh", "wl", "w"}, Extuh: {"extuh", "wl", "w"},
	Extsw: {"extsw", "l", "w"}, Extuw: {"extuw", "l", "w"}, Exts: {"exts", "d", "s"}, Truncd: {"truncd", "s", "d"},
	Stosi: {"stosi", "wl", "s"}, Stoui: {"stoui", "wl", "s"}, Dtosi: {"dtosi", "wl", "d"}, Dtoui: {"dtoui", "wl", "d"},
	Swtof: {"swtof", "sd", "w"}, Uwtof: {"uwtof", "sd", "w"}, Sltof: {"sltof", "sd", "l"}, Ultof: {"ultof", "sd", "l"},
	Cast: {"cast", "wlsd", "~"}, Copy: {"copy", "wlsd", "="},

	Vastart: {"vastart", "-", "m"}, Vaarg: {"vaarg", "wlsd", "m"}, Dbgloc: {"dbgloc", "-", "##"}, Raw: {"raw", "-", "#"},
	Call: {"call", "-wlsd", "m"}, Syscall: {"syscall", "-wl", ""}, Phi: {"phi", "wlsd", ""},
}

var opsByName = func() map[string]Op {
	byName := map[string]Op{
		"loadw": Loadsw, "loadl": Load, "loads": Load, "loadd": Load, "alloc1": Alloc4, "alloc2": Alloc4,
	}
	for op, info := range ops {
		byName[info.name] = Op(op)
	}
	return byName
}()

func (op Op) String() string { return ops[op].name }

// HasList reports whether the operation's arguments are in its function's Args.
func (op Op) HasList() bool { return op >= Call }

// OperandClass returns the class of an instruction's operand, or Void if it has no such operand.
func (in *Instr) OperandClass(n int, pointer Type) Type {
	operands := ops[in.Op].operands
	if n >= len(operands) {
		return Void
	}
	switch operands[n] {
	case 'w':
		return W
	case 's':
		return S
	case 'd':
		return D
	case 'm':
		return pointer
	case '=':
		return in.Type
	case '~':
		return [...]Type{W: S, L: D, S: W, D: L}[in.Type]
	}
	return L
}
