// Package ast holds the program's tree. The parser builds it, and the checker gives it types and rewrites it in
// place to the forms that later steps read.
package ast

import (
	"slices"

	"mc/lib/mem"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// Op is a kind of node.
type Op uint8

// The kinds of node, with the fields that each uses.
const (
	Bad Op = iota

	// Types, as written.
	BasicType // Tok
	RefType   // &X or, with Mutable, &mut X
	ArrayType // [X; Y]
	TupleType // (List)

	// Only the parser makes these.
	Literal // of kind Tok, with Value
	Name    // Name; a type too
	Cast    // (Y) X
	Sizeof  // of the type or expression X
	Labeled // Name: X; also a parameter or field Name of type X, or a variant Name with the types in List
	Braces  // {List}, the initialiser of a raw array

	// Expressions.
	String  // the address of the string numbered Name, plus Value
	Unary   // Tok X
	Binary  // X Tok Y
	Borrow  // &X or, with Mutable, &mut X
	Deref   // *X
	Field   // X.Name, or X.Value; checked, Value is the field's index
	Index   // X[Y]
	Call    // X(List); checked, a call of Decl, with List in the order written and each argument's Slot set
	Compose // a tuple (Tok is LParen), array (LBracket) or struct Name (LBrace) of List; checked, each has its Slot,
	// and the elements that a raw array's initialiser leaves out are zero
	Repeat // [X; Y]
	Block  // {List X}, where X gives the value or is nil
	If     // if (X) Y else Z
	Match  // match (X) {List}
	Arm    // X if Y => Z
	Loop   // for (; X; Y) Z, where X and Y may be nil

	// Statements.
	Declare  // Y Name[Z] = X; checked, Local = X
	Let      // let X = Y else Z
	Assign   // X = Y, or X Tok= Y; checked, Y is the whole new value, with Old for X
	Break    // out of Value loops, with the value X
	Continue // the loop Value loops out
	Return   // X

	// Patterns. A constant pattern is the expression.
	Wildcard
	Bind         // Local
	Range        // X..=Y
	Alternatives // List, with '|' between
	Destructure  // written as Compose is, or as the variant X(List); checked, each of List has its Slot, and Value is the tag

	// Only the checker makes these.
	Const     // Value: an integer in 64 bits, which need not be wrapped to Type yet; a tag; or the bits of a float64
	Address   // of Decl, plus Value
	Var       // Local
	Global    // Decl
	Temporary // Local = X, a value that is given a place
	Old       // what the place of the enclosing Assign holds
	AddressOf // the place X, as an uptr
	Convert   // X, to Type
	Variant   // the variant Value of an enum, with the payload List
	Load      // from the address X
	Store     // Y, at the address X
	CallPtr   // X(List)
	Syscall   // List
	VaArg
	Assert // X
	Trap
	Release // X
	Raw     // the words Func.Raw[Value]
)

// Flags are facts about a node.
type Flags uint16

// The flags.
const (
	Mutable  Flags = 1 << iota
	Bare           // an expression that no semicolon ends, so that it can give a block its value
	Rest           // a struct pattern with ".."
	RawArray       // T name[N]
	Final          // its value is the function's result
	Total          // a pattern that every value matches
	Untyped        // a constant made of literals alone, which takes its type from where it is used
	Unsigned       // an operation on unsigned operands
	FitsI32        // the integer's 64-bit value is that of some i32
	FitsU32        // or of some u32
	Calls          // evaluating it may change memory
	Assigns        // evaluating it may change a variable

	Effects = Calls | Assigns
)

// Node is an expression, a statement, a pattern or a type.
type Node struct {
	source.Span
	Op      Op
	Tok     scan.Kind
	Flags   Flags
	Name    scan.Name
	Slot    int // which parameter or part it is for
	Value   uint64
	X, Y, Z *Node
	List    []*Node
	Type    *types.Type
	Local   *Local
	Decl    *Decl
}

// Is reports whether the node has any of the flags.
func (n *Node) Is(flags Flags) bool { return n.Flags&flags != 0 }

// IsPlace reports whether a checked node names storage.
func (n *Node) IsPlace() bool {
	return n.Op == Var || n.Op == Global || n.Op == Temporary || n.Op == Deref || n.Op == Field || n.Op == Index
}

// Owner returns the variable or dereference that a place is part of.
func (n *Node) Owner() *Node {
	for n.Op == Field || n.Op == Index {
		n = n.X
	}
	return n
}

// ClosingBrace returns where a node that ends with a block has its last brace.
func (n *Node) ClosingBrace() source.Span { return source.Span{Pos: n.End - 1, End: n.End} }

// IsTrue reports whether a checked loop condition is absent or always holds.
func (n *Node) IsTrue() bool { return n == nil || n.Op == Const && n.Value != 0 }

// IsZero reports whether a checked node is a constant whose every byte is zero.
func (n *Node) IsZero() bool {
	switch n.Op {
	case Const:
		return n.Value == 0
	case Repeat:
		return n.X.IsZero()
	case Compose, Variant:
		return n.Value == 0 && !slices.ContainsFunc(n.List, func(part *Node) bool { return !part.IsZero() })
	}
	return false
}

// Fields returns the fields that the slots of a checked Compose, Variant or Destructure node index.
// An array has none.
func (n *Node) Fields() []types.Field {
	if n.Type.Kind == types.Enum {
		return n.Type.Variants[n.Value].Fields
	}
	return n.Type.Fields
}

// Offset returns where the part of an aggregate with the given slot starts.
func (n *Node) Offset(slot int) int64 {
	if n.Type.Kind == types.Array {
		return int64(slot) * n.Type.Elem.Size
	}
	return n.Fields()[slot].Offset
}

// Local is a variable or parameter.
type Local struct {
	source.Span
	Name     scan.Name
	Type     *types.Type
	Index    int        // among the function's locals
	Repeat   int        // how many earlier locals of the function have its name
	LastUse  source.Pos // where the last mention of it ends
	RawArray bool       // its name stands for its address
	InMemory bool       // its address is taken
	Released bool       // somewhere
}

// Word is a unit of raw code.
type Word struct {
	Size   int
	Bits   uint64
	Reloc  string // as the IR names it, or empty
	Symbol string
	Addend int64
}

// Func is a checked function body.
type Func struct {
	Decl    *Decl
	Params  []*Local
	Body    *Node
	Locals  int // how many there are
	Raw     [][]Word
	OnlyRaw bool // the body is raw code and nothing else
	Borrows bool // it has references, or releases a variable
}

// Arena allocates nodes. Each worker reuses one for function after function, so a large file needs no more memory
// for trees than its largest function does.
type Arena struct {
	nodes  []Node
	lists  []*Node
	locals []Local
}

// Reset frees everything that the arena has given out.
func (a *Arena) Reset() { a.nodes, a.lists, a.locals = a.nodes[:0], a.lists[:0], a.locals[:0] }

// take returns room for n things. A full chunk is left to those who point into it.
func take[T any](chunk *[]T, n int) []T {
	used := len(*chunk)
	if used+n > cap(*chunk) {
		*chunk, used = mem.Large[T](max(n, min(2*cap(*chunk), 1<<16), 64)), 0
	}
	*chunk = (*chunk)[:used+n]
	return (*chunk)[used : used+n : used+n]
}

// New returns a node.
func (a *Arena) New(op Op, at source.Span) *Node {
	n := &take(&a.nodes, 1)[0]
	*n = Node{}
	n.Op, n.Span = op, at
	return n
}

// Copy returns a copy of a node that shares its children.
func (a *Arena) Copy(n *Node) *Node {
	c := &take(&a.nodes, 1)[0]
	*c = *n
	return c
}

// Clone returns a copy of a whole tree.
func (a *Arena) Clone(n *Node) *Node {
	if n == nil {
		return nil
	}
	c := a.Copy(n)
	c.X, c.Y, c.Z, c.List = a.Clone(n.X), a.Clone(n.Y), a.Clone(n.Z), a.List(n.List...)
	for i, child := range c.List {
		c.List[i] = a.Clone(child)
	}
	return c
}

// List returns a copy of a list.
func (a *Arena) List(nodes ...*Node) []*Node {
	list := take(&a.lists, len(nodes))
	copy(list, nodes)
	return list
}

// Local returns a copy of a local.
func (a *Arena) Local(l Local) *Local {
	p := &take(&a.locals, 1)[0]
	*p = l
	return p
}
