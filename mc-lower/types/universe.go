package types

import (
	"encoding/binary"
	"sync"

	"mc/lib/mem"
	"mc/lib/target"
)

// Limits on types.
const (
	MaxSize  = 1 << 30 // in bytes; also the most elements in an array
	MaxDepth = 200
)

// tagSize is the size of an enum's tag, which is a C int.
const tagSize = 4

// Universe holds the types of one compilation. Its methods may be called from several goroutines.
type Universe struct {
	Invalid, Void, Never, Bool, Char *Type
	U8, U16, U32, U64                *Type
	I8, I16, I32, I64                *Type
	Usize, Isize, Uptr, F32, F64     *Type

	mutex  sync.Mutex
	shapes map[shape]*Type
	count  int
}

// shape identifies a type that has no name.
type shape struct {
	kind  Kind
	mut   bool
	elem  *Type
	len   int64
	parts string
}

// NewUniverse returns the basic types of an architecture.
func NewUniverse(arch target.Arch) *Universe {
	u := &Universe{shapes: map[shape]*Type{}}
	basic := func(name string, kind Kind, size int64, signed bool) *Type {
		align := max(size, 1)
		if arch == target.I386 {
			align = min(align, 4)
		}
		return u.number(&Type{Name: name, Kind: kind, Size: size, Align: align, Signed: signed, LaidOut: true})
	}
	word := int64(arch.PtrSize())
	u.Invalid, u.Void, u.Never = basic("?", Invalid, 0, false), basic("void", Void, 0, false), basic("never", Never, 0, false)
	u.Bool, u.Char = basic("bool", Bool, 1, false), basic("char", Int, 1, false)
	u.U8, u.I8 = basic("u8", Int, 1, false), basic("i8", Int, 1, true)
	u.U16, u.I16 = basic("u16", Int, 2, false), basic("i16", Int, 2, true)
	u.U32, u.I32 = basic("u32", Int, 4, false), basic("i32", Int, 4, true)
	u.U64, u.I64 = basic("u64", Int, 8, false), basic("i64", Int, 8, true)
	u.Usize, u.Isize = basic("usize", Int, word, false), basic("isize", Int, word, true)
	u.Uptr = basic("uptr", Address, word, false)
	u.F32, u.F64 = basic("f32", Float, 4, true), basic("f64", Float, 8, true)
	return u
}

func (u *Universe) number(t *Type) *Type {
	u.count++
	t.id = u.count
	return t
}

// Named returns a new struct or enum. The caller gives it its members, then calls LayOut.
func (u *Universe) Named(kind Kind, name string) *Type {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	return u.number(&Type{Kind: kind, Name: name, Members: map[string]int{}})
}

// Ref returns the type &elem or &mut elem.
func (u *Universe) Ref(elem *Type, mut bool) *Type {
	return u.intern(shape{kind: Ref, elem: elem, mut: mut}, nil)
}

// Array returns the type [elem; n], where n is at most MaxSize.
func (u *Universe) Array(elem *Type, n int64) *Type {
	return u.intern(shape{kind: Array, elem: elem, len: n}, nil)
}

// Tuple returns the type with the given parts.
func (u *Universe) Tuple(parts []*Type) *Type {
	var key []byte
	for _, part := range parts {
		key = binary.AppendUvarint(key, uint64(part.id))
	}
	return u.intern(shape{kind: Tuple, parts: string(key)}, parts)
}

// intern returns the type with a shape. It is laid out at once unless one of its parts is not.
func (u *Universe) intern(s shape, parts []*Type) *Type {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if t := u.shapes[s]; t != nil {
		return t
	}
	t := u.number(&Type{Kind: s.kind, Mut: s.mut, Elem: s.elem, Len: s.len})
	for _, part := range parts {
		t.Fields = append(t.Fields, Field{Type: part})
	}
	ready := true
	t.Parts(func(part *Type) { ready = ready && part.LaidOut })
	if ready {
		u.LayOut(t)
	}
	u.shapes[s] = t
	return t
}

// LayOut gives t its size and its fields their offsets. A size above MaxSize stands for any that is too large.
//
// An enum is a struct of its tag and a union of its variants. A type of no size has an alignment of 1.
func (u *Universe) LayOut(t *Type) {
	t.LaidOut, t.Align = true, 1
	t.Parts(func(part *Type) {
		t.HasRef, t.Moves = t.HasRef || part.HasRef, t.Moves || part.Moves
		t.Align, t.Depth = max(t.Align, part.Align), max(t.Depth, part.Depth+1)
	})
	switch t.Kind {
	case Ref:
		t.Size, t.Align, t.HasRef, t.Moves, t.Depth = u.Uptr.Size, u.Uptr.Align, true, t.Mut, t.Elem.Depth+1
	case Array:
		t.Size = t.Elem.Size * t.Len
	case Enum:
		t.Align, t.Size, t.Signed = max(t.Align, tagSize), tagSize, true
		for _, v := range t.Variants {
			t.hasPayload = t.hasPayload || len(v.Fields) > 0
			t.Size = max(t.Size, place(v.Fields, t.Align))
		}
	default:
		t.Size = place(t.Fields, 0)
	}
	if t.Size = min(mem.AlignUp(t.Size, t.Align), MaxSize+1); t.Size == 0 {
		t.Align = 1
	}
}

// place sets the offsets of fields that start at offset, and returns where they end.
func place(fields []Field, offset int64) int64 {
	for i := range fields {
		f := &fields[i]
		f.Offset = mem.AlignUp(offset, f.Type.Align)
		offset = f.Offset + f.Type.Size
	}
	return offset
}
