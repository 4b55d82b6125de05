// Package types describes the language's types, and lays them out as the target's C compiler would.
package types

import (
	"strconv"
	"strings"
)

// Kind is a family of types.
type Kind uint8

// The kinds.
const (
	Invalid Kind = iota // of an expression with an error; it raises no more
	Void
	Never // of an expression that does not finish
	Bool
	Int     // char too
	Address // uptr
	Float
	Ref
	Array
	Tuple
	Struct
	Enum
)

// Type is a type. Equal types are one pointer.
type Type struct {
	Kind   Kind
	Signed bool
	Mut    bool // an exclusive reference

	// These hold once the type is laid out.
	LaidOut bool
	HasRef  bool // a value holds a reference
	Moves   bool // a value holds an exclusive reference
	Size    int64
	Align   int64
	Depth   int // of nesting

	Name     string // of a basic type, struct or enum
	Elem     *Type  // of a reference or array
	Len      int64
	Fields   []Field
	Variants []Variant
	Members  map[string]int // a field's or variant's index, by name

	id         int
	hasPayload bool
}

// Field is a part of a struct, a tuple or a variant.
type Field struct {
	Name   string
	Type   *Type
	Offset int64
}

// Variant is one form of an enum. Its tag is its index.
type Variant struct {
	Name   string
	Fields []Field
}

// IsInteger reports whether values of t take part in integer arithmetic.
func (t *Type) IsInteger() bool { return t.Kind >= Bool && t.Kind <= Address }

// IsNumber reports whether t is an integer or floating-point type.
func (t *Type) IsNumber() bool { return t.Kind >= Bool && t.Kind <= Float }

// IsAggregate reports whether values of t live in memory. An enum without payloads is only its tag.
func (t *Type) IsAggregate() bool { return t.Kind >= Array && (t.Kind != Enum || t.hasPayload) }

// HasValues reports whether an expression of type t yields something.
func (t *Type) HasValues() bool { return t.Kind > Never }

// Wrap returns the 64-bit value that an integer of type t has after v is stored in it.
func (t *Type) Wrap(v uint64) uint64 {
	unused := 64 - 8*t.Size
	if t.Signed {
		return uint64(int64(v<<unused) >> unused)
	}
	return v << unused >> unused
}

// Holds reports whether every value of the integer type u is one of t.
func (t *Type) Holds(u *Type) bool {
	return u.Kind == Bool || t.Signed == u.Signed && t.Size >= u.Size || t.Signed && t.Size > u.Size
}

// Parts calls visit with the type of each thing that a value of t holds directly.
func (t *Type) Parts(visit func(*Type)) {
	if t.Kind == Array {
		visit(t.Elem)
	}
	for _, f := range t.Fields {
		visit(f.Type)
	}
	for _, v := range t.Variants {
		for _, f := range v.Fields {
			visit(f.Type)
		}
	}
}

// longestName is where String cuts a type short, since a few lines can build one with a billion parts.
const longestName = 200

// String returns the type as a program spells it.
func (t *Type) String() string {
	var b strings.Builder
	t.write(&b)
	return b.String()
}

func (t *Type) write(b *strings.Builder) {
	switch {
	case b.Len() > longestName:
		b.WriteString("...")
	case t.Kind == Ref:
		b.WriteByte('&')
		if t.Mut {
			b.WriteString("mut ")
		}
		t.Elem.write(b)
	case t.Kind == Array:
		b.WriteByte('[')
		t.Elem.write(b)
		b.WriteString("; " + strconv.FormatInt(t.Len, 10) + "]")
	case t.Kind == Tuple:
		b.WriteByte('(')
		for i, f := range t.Fields {
			if i > 0 {
				b.WriteString(", ")
			}
			f.Type.write(b)
		}
		if len(t.Fields) == 1 {
			b.WriteByte(',')
		}
		b.WriteByte(')')
	default:
		b.WriteString(t.Name)
	}
}
