package ast

import (
	"sync/atomic"

	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// DeclKind is a kind of declaration.
type DeclKind uint8

// The kinds of declaration.
const (
	FuncDecl DeclKind = iota
	VarDecl
	ConstDecl
	StructDecl
	EnumDecl
	OpcodeDecl
)

// Modifiers are the words before a declaration.
type Modifiers uint8

// The modifiers.
const (
	Static Modifiers = 1 << iota
	Extern
	ReadOnly // const
	Weak
	Hidden
	Inline
	Naked
)

// Decl is a declaration outside any function.
type Decl struct {
	source.Span // of its name
	Kind        DeclKind
	Modifiers   Modifiers
	System      bool // it comes from a built-in header
	RawArray    bool
	Variadic    bool
	Name        scan.Name
	TypeExpr    *Node   // of a variable, or of a function's result
	Len         *Node   // of a raw array, or nil
	Members     []*Node // parameters, fields or variants
	Init        *Node   // the value of a variable or constant, or an opcode's words as a Braces node
	Stack       *Node   // the N of stack(N)
	Body        int     // the index of the token that opens a function's body, or zero
	Section     *Section

	// The checker sets the rest.
	Type     *types.Type // of a variable or constant, the declared type, or a function's result
	Params   []*types.Type
	Symbol   string
	Align    int64 // what its #section asks for, or zero
	IsEntry  bool  // start files may call it, so its result and any first parameter are C ints underneath
	Hides    *Decl // the built-in header's declaration of the same name, which that header goes on using
	Replaced bool  // it is hidden so
	Progress Progress
	used     atomic.Bool
}

// Progress is how far the checker has come with a declaration.
type Progress uint8

// The stages.
const (
	Unchecked Progress = iota
	Checking
	Checked
)

// Has reports whether the declaration has any of the modifiers.
func (d *Decl) Has(m Modifiers) bool { return d.Modifiers&m != 0 }

// IsDefinition reports whether the declaration does more than name something defined elsewhere.
func (d *Decl) IsDefinition() bool { return !d.Has(Extern) && (d.Kind != FuncDecl || d.Body != 0) }

// Use records that code refers to the declaration. Any goroutine may call it.
func (d *Decl) Use() {
	if !d.used.Load() {
		d.used.Store(true)
	}
}

// IsUsed reports whether Use has been called.
func (d *Decl) IsUsed() bool { return d.used.Load() }

// IsNeeded reports whether a definition belongs in the output. A built-in header's is left out if the program has
// its own of that name, or if it is static or inline, until something uses it.
func (d *Decl) IsNeeded() bool {
	return !d.System || d.IsUsed() || !d.Has(Static|Inline) && !d.Replaced
}

// Section is a #section directive.
type Section struct {
	source.Span
	Name        string // in ELF
	TextSegment bool   // it was named as part of __TEXT
	Flags       *Node  // or nil
	Log2Align   *Node

	// The checker sets the rest, alike in every directive that names the section.
	Code, Writable, ZeroFilled bool
}
