package scan

import "mc/mc-lower/source"

// Kind is a kind of token.
type Kind uint8

// The kinds of token.
const (
	EOF     Kind = iota
	Ident        // Value is its Name
	Int          // Value indexes Stream.Numbers
	Float        // Value indexes Stream.Numbers, which has the bits of a float64
	Single       // a Float that ends in f
	Char         // Value is the byte
	String       // Value indexes Stream.Strings
	LineEnd      // ends a directive

	// The directives that the parser sees. The scanner carries out the rest.
	Define
	Embed // the String after its name has the file's contents
	Section
	Opcode
	EnterFile
	LeaveFile

	// Operators that have an assigning form.
	Plus
	Minus
	Star
	Slash
	Percent
	Amp
	Pipe
	Caret
	Shl
	Shr

	Eq
	Ne
	Lt
	Le
	Gt
	Ge

	AndAnd
	OrOr
	Not
	Tilde
	Assign
	OpAssign // Value is the operator's Kind
	Inc
	Dec
	LParen
	RParen
	LBracket
	RBracket
	LBrace // Value is the index of the closing brace
	RBrace
	Comma
	Semi
	Colon
	Question
	Dot
	DotDot
	DotDotEq
	Ellipsis
	Arrow

	Break
	Const
	Continue
	Else
	Enum
	Extern
	False
	For
	If
	Let
	Loop
	Match
	Mut
	Return
	Sizeof
	Static
	Struct
	True
	Underscore
	While

	// The basic types.
	Void
	Never
	Bool
	CharType
	U8
	U16
	U32
	U64
	I8
	I16
	I32
	I64
	Usize
	Isize
	Uptr
	F32
	F64

	kindCount
	firstKeyword = Break
)

var spellings = [kindCount]string{
	EOF: "the end of the file", Ident: "a name", Int: "a number", Float: "a number", Single: "a number",
	Char: "a character", String: "a string", LineEnd: "the end of the line", Define: "#define", Embed: "#embed", Section: "#section",
	Opcode: "#opcode", EnterFile: "#include", LeaveFile: "the end of the file",
	Plus: "+", Minus: "-", Star: "*", Slash: "/", Percent: "%", Amp: "&", Pipe: "|", Caret: "^", Shl: "<<", Shr: ">>",
	Eq: "==", Ne: "!=", Lt: "<", Le: "<=", Gt: ">", Ge: ">=", AndAnd: "&&", OrOr: "||", Not: "!", Tilde: "~",
	Assign: "=", OpAssign: "an assignment", Inc: "++", Dec: "--", LParen: "(", RParen: ")", LBracket: "[", RBracket: "]",
	LBrace: "{", RBrace: "}", Comma: ",", Semi: ";", Colon: ":", Question: "?", Dot: ".", DotDot: "..", DotDotEq: "..=",
	Ellipsis: "...", Arrow: "=>",
	Break: "break", Const: "const", Continue: "continue", Else: "else", Enum: "enum", Extern: "extern", False: "false",
	For: "for", If: "if", Let: "let", Loop: "loop", Match: "match", Mut: "mut", Return: "return", Sizeof: "sizeof",
	Static: "static", Struct: "struct", True: "true", Underscore: "_", While: "while",
	Void: "void", Never: "never", Bool: "bool", CharType: "char", U8: "u8", U16: "u16", U32: "u32", U64: "u64",
	I8: "i8", I16: "i16", I32: "i32", I64: "i64", Usize: "usize", Isize: "isize", Uptr: "uptr", F32: "f32", F64: "f64",
}

// String returns the kind as a message names it.
func (k Kind) String() string {
	if k < Plus || k == OpAssign {
		return spellings[k]
	}
	return "'" + spellings[k] + "'"
}

// IsType reports whether k is the keyword of a basic type.
func (k Kind) IsType() bool { return k >= Void }

// IsComparison reports whether k is one of == != < <= > >=.
func (k Kind) IsComparison() bool { return k >= Eq && k <= Ge }

// Holds reports whether a comparison is true of two values in the given order: negative, zero or positive.
func (k Kind) Holds(order int) bool {
	return [...]bool{order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0}[k-Eq]
}

// Token is a word of the source.
type Token struct {
	Kind  Kind
	Len   uint16 // of its text, or of as much as a message underlines
	Pos   source.Pos
	Value uint32
}

// Span returns where the token is.
func (t Token) Span() source.Span { return source.Span{Pos: t.Pos, End: t.Pos + source.Pos(t.Len)} }

// Stream is a whole compilation as tokens, with its included files in place and what #if excludes left out.
type Stream struct {
	Files   source.Files
	Tokens  []Token // the last is EOF
	Names   Names
	Numbers []uint64
	Strings []string
	Inputs  []string // the files that were included or embedded
}
