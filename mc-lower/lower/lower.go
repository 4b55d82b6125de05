// Package lower turns checked trees into the IR of mc-ir(5). It knows sizes and layouts, but no instructions.
//
// A local whose address is never taken becomes an IR variable of the same name; the back end builds SSA from those.
// Run-time checks branch to blocks at the end of the function, and are left out where a glance shows that they pass.
package lower

import (
	"fmt"
	"sync/atomic"

	"mc/lib/ir"
	"mc/lib/target"
	"mc/mc-lower/ast"
	"mc/mc-lower/check"
	"mc/mc-lower/scan"
	"mc/mc-lower/types"
)

// The names of local symbols, before their numbers.
const (
	stringSymbol = ".Lstr"
	fileSymbol   = ".Lfile"
)

// Unit is the IR of a compilation. Its functions may be lowered side by side.
type Unit struct {
	*check.Program
	debug   bool
	pointer class

	trapHelper, startHelper *ast.Decl // from <builtin>; a target may lack the second
	wrappedStart            *ast.Decl // the _start whose place startHelper takes

	// What some function has referred to, and so must be defined.
	stringUsed, fileUsed []atomic.Bool
	faultUsed            [faultCount]atomic.Bool
}

// NewUnit returns the unit for a program. If debug is set, its IR says which lines it comes from.
func NewUnit(p *check.Program, debug bool) *Unit {
	u := &Unit{Program: p, debug: debug}
	u.trapHelper, u.startHelper = p.Lookup(p.Names.Find("__mc_trap"), true), p.Lookup(p.Names.Find("__mc_start"), true)
	u.stringUsed, u.fileUsed = make([]atomic.Bool, len(p.Strings)), make([]atomic.Bool, len(p.Files.List))
	u.pointer = u.classOf(p.Uptr)
	return u
}

func (u *Unit) stringAt(index scan.Name) value {
	u.stringUsed[index].Store(true)
	return value{kind: numbered, name: stringSymbol, number: int64(index)}
}

// Finish returns the whole text, in pieces, given the functions in the order they are to appear.
func (u *Unit) Finish(functions []Function) [][]byte {
	w := typeWriter{Unit: u, names: map[*types.Type]string{}, defined: map[string]bool{}}
	pieces := make([][]byte, 1, len(functions)+2)
	for _, f := range functions {
		for _, t := range f.aggregates {
			w.define(t)
		}
		if f.text != nil {
			pieces = append(pieces, f.text)
		}
	}
	head := fmt.Appendf(nil, "target %q\n", u.Target)
	for _, paragraph := range [][]byte{w.text, u.variables()} {
		head = appendParagraph(head, paragraph)
	}
	pieces[0] = head
	return append(pieces, appendParagraph(u.lifecycle(), u.strings()))
}

func appendParagraph(b, paragraph []byte) []byte {
	if len(paragraph) == 0 {
		return b
	}
	return append(append(b, '\n'), paragraph...)
}

// variables defines the globals, and declares what is weak or hidden elsewhere.
func (u *Unit) variables() (b []byte) {
	for _, d := range u.Decls {
		switch {
		case d.Kind == ast.VarDecl && d.IsDefinition() && d.IsNeeded():
			b = u.appendData(b, d)
		case !d.IsDefinition() && d.Has(ast.Weak|ast.Hidden) && d.IsUsed() && !u.isOverruled(d):
			b = fmt.Appendf(u.appendLinkage(b, d), "declare $%s\n", d.Symbol)
		}
	}
	return b
}

// isOverruled reports whether the program has its own say about the symbol of a built-in header's declaration.
func (u *Unit) isOverruled(d *ast.Decl) bool {
	own := u.Lookup(d.Name, false)
	return own != d && (own.Symbol == d.Symbol && own.Kind <= ast.VarDecl || own == u.Main)
}

// lifecycle defines what a PROGRAM or a MODEL leaves to the compiler.
func (u *Unit) lifecycle() (b []byte) {
	if u.WrapsMain {
		params := ""
		for i := range u.Main.Params {
			params += [...]string{"w %argc", ", " + string(u.pointer) + " %argv", ", " + string(u.pointer) + " %envp"}[i]
		}
		const wrapper = "\nexport function w $main(%s) {\n@start\n\t%%status =w call $%s(%[1]s)\n\tcall $fini()\n\tret %%status\n}\n"
		return fmt.Appendf(b, wrapper, params, u.Main.Symbol)
	}
	const emptyFini = "\n%s function $fini() {\n@start\n\tret\n}\n"
	switch own := u.Lookup(u.Names.Find("fini"), false); {
	case own != nil && !own.System && own.Kind <= ast.VarDecl:
	case u.Target.OS == target.MELF && (u.Main != nil || u.IsModel):
		return fmt.Appendf(b, emptyFini, "export")
	case u.IsModel: // in plain ELF another object may have the real one
		return fmt.Appendf(b, emptyFini, "weak")
	}
	return b
}

func (u *Unit) strings() (b []byte) {
	define := func(name value, text string) {
		b = append(name.appendTo(append(b, readOnly+"data "...)), " = align 1 { b "...)
		b = append(ir.AppendString(b, text), ", b 0 }\n"...)
	}
	for i, text := range u.Strings {
		if u.stringUsed[i].Load() {
			define(value{kind: numbered, name: stringSymbol, number: int64(i)}, text)
		}
	}
	for i, file := range u.Files.List {
		if u.fileUsed[i].Load() {
			define(value{kind: numbered, name: fileSymbol, number: int64(i)}, file.Name)
		}
	}
	for i, f := range faults {
		if u.faultUsed[i].Load() {
			define(value{kind: symbol, name: f.symbol}, f.message)
		}
	}
	return b
}
