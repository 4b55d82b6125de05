package check

import (
	"cmp"
	"math"

	"mc/lib/target"
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// builtin is a function that the compiler provides. A program's own declaration of the name takes its place.
type builtin struct {
	usage    string
	min, max int // arguments
	check    func(c *Checker, call *ast.Node)
	isRaw    bool
}

func builtinsIn(names *scan.Names) map[scan.Name]builtin {
	all := map[string]builtin{
		"assert":  {"(condition)", 1, 1, (*Checker).assert, false},
		"callp":   {"(address, arguments...)", 1, math.MaxInt, (*Checker).callp, false},
		"emit":    {"(words...)", 1, math.MaxInt, (*Checker).emit, true},
		"release": {"(variable)", 1, 1, (*Checker).release, false},
		"reloc":   {`(KIND, "symbol"[, addend])`, 2, 3, (*Checker).relocate, true},
		"syscall": {"(number, up to six arguments)", 1, 1 + syscallRegisters, (*Checker).syscall, false},
		"trap":    {"()", 0, 0, func(c *Checker, n *ast.Node) { n.Op, n.Type = ast.Trap, c.Never }, false},
		"va_arg":  {"(type)", 1, 1, (*Checker).vaArg, false},
	}
	accesses := map[string]scan.Kind{
		"8": scan.U8, "16": scan.U16, "32": scan.U32, "64": scan.U64, "ptr": scan.Uptr, "f32": scan.F32, "f64": scan.F64,
	}
	for suffix, t := range accesses {
		all["ld"+suffix] = builtin{"(address)", 1, 1, func(c *Checker, n *ast.Node) { c.load(n, c.basicType(t)) }, false}
		all["st"+suffix] = builtin{"(address, value)", 2, 2, func(c *Checker, n *ast.Node) { c.store(n, c.basicType(t)) }, false}
	}
	used := map[scan.Name]builtin{}
	for text, b := range all {
		if name := names.Find(text); name != 0 {
			used[name] = b
		}
	}
	return used
}

// builtin returns the builtin that n names, or the zero builtin.
func (c *Checker) builtin(n *ast.Node) builtin {
	if n.Op != ast.Name || c.local(n.Name) != nil || c.global(n) != nil {
		return builtin{}
	}
	return c.builtins[n.Name]
}

func (c *Checker) load(n *ast.Node, t *types.Type) {
	c.calls-- // it changes nothing
	n.Op, n.Type, n.X, n.List = ast.Load, t, n.List[0], nil
	c.expect(n.X, c.Uptr)
}

func (c *Checker) store(n *ast.Node, t *types.Type) {
	n.Op, n.Type, n.X, n.Y, n.List = ast.Store, c.Void, n.List[0], n.List[1], nil
	c.expect(n.X, c.Uptr)
	c.expect(n.Y, t)
}

func (c *Checker) assert(n *ast.Node) {
	n.Op, n.Type, n.X, n.List = ast.Assert, c.Void, n.List[0], nil
	c.condition(n.X)
	if n.X.IsZero() {
		n.Type = c.Never
	}
}

func (c *Checker) release(n *ast.Node) {
	n.Op, n.Type, n.X, n.List = ast.Release, c.Void, n.List[0], nil
	c.storage(n.X, nil)
	if n.X.Op == ast.Var {
		n.X.Local.Released, c.fn.Borrows = true, true
	} else if n.X.Type != c.Invalid {
		c.fail(n.X, source.BadMove, "only a whole local variable can be released")
	}
}

func (c *Checker) callp(n *ast.Node) {
	n.Op, n.X, n.List = ast.CallPtr, n.List[0], n.List[1:]
	n.Type = cmp.Or(n.Type, c.Isize) // a cast around the call has set it
	c.expect(n.X, c.Uptr)
	for i, argument := range n.List {
		c.promote(argument)
		argument.Slot = i
	}
	if n.Type.HasRef {
		c.references++
	}
}

const syscallRegisters = 6

func (c *Checker) syscall(n *ast.Node) {
	n.Op, n.Type = ast.Syscall, c.Isize
	c.expect(n.List[0], c.Isize)
	register := 0
	for _, argument := range n.List[1:] {
		c.promote(argument)
		if argument.Type != c.Invalid && !argument.Type.IsInteger() {
			c.fail(argument, source.WrongType, "a system call takes integers and addresses, not %s", argument.Type)
		}
		// As in C, a 64-bit integer takes a pair of 32-bit registers, and on arm the pair starts at an even one.
		if argument.Type.Size > c.Isize.Size && c.Target.Arch == target.ARM {
			register += register % 2
		}
		argument.Slot = register
		register += int(argument.Type.Size / c.Isize.Size)
	}
	if register > syscallRegisters {
		c.fail(n, source.WrongTarget, "on %s these arguments take %d registers, and a system call has %d; use isize for those that are one word",
			c.Target, register, syscallRegisters)
	}
}

func (c *Checker) vaArg(n *ast.Node) {
	n.Op, n.Type, n.List = ast.VaArg, c.valueType(n.List[0]), nil
	if t := n.Type; c.fn.Decl == nil || !c.fn.Decl.Variadic {
		c.fail(n, source.WrongArguments, "va_arg belongs in a function whose parameters end with '...'")
	} else if t != c.Invalid && (!t.IsNumber() || t.Size < 4 || t == c.F32) {
		c.fail(n, source.WrongType, "no variable argument has the type %s; use one of 32 or 64 bits, uptr or f64", t)
	}
}
