package ir

import (
	"mc/lib/mem"
	"mc/lib/target"
)

// Type is a scalar type, a marker in an argument list, or one of a module's aggregates.
type Type int32

// The types that every module has.
const (
	Void Type = iota
	W
	L
	S
	D
	B
	H
	SB
	UB
	SH
	UH
	Env      // the environment argument
	Ellipsis // stands between a call's fixed and variable arguments
	firstAggregate
)

var typeNames = [firstAggregate]string{"", "w", "l", "s", "d", "b", "h", "sb", "ub", "sh", "uh", "env", "..."}

// Pointer returns the class of an address.
func Pointer(arch target.Arch) Type {
	if arch.PtrSize() == 8 {
		return L
	}
	return W
}

// IsClass reports whether a temporary can have the type.
func (t Type) IsClass() bool { return t >= W && t <= D }

// IsFloat reports whether t is S or D.
func (t Type) IsFloat() bool { return t == S || t == D }

// IsSubWord reports whether t is one of the narrow types of arguments and results.
func (t Type) IsSubWord() bool { return t >= SB && t <= UH }

// IsAggregate reports whether t is one of a module's Aggregates.
func (t Type) IsAggregate() bool { return t >= firstAggregate }

// Index returns an aggregate's place in its module's Aggregates.
func (t Type) Index() int { return int(t - firstAggregate) }

// isStorable reports whether data and members can have the scalar type.
func (t Type) isStorable() bool { return t >= W && t <= H }

// Size returns the size of a scalar type.
func (t Type) Size() int64 {
	return [firstAggregate]int64{W: 4, L: 8, S: 4, D: 8, B: 1, H: 2, SB: 1, UB: 1, SH: 2, UH: 2}[t]
}

// Class returns the class of the temporary that stands for a value of the type.
func (t Type) Class(arch target.Arch) Type {
	switch {
	case t <= D:
		return t
	case t <= UH:
		return W
	}
	return Pointer(arch)
}

// Aggregate is a structure, a union, or an opaque run of bytes.
type Aggregate struct {
	Name     string
	Align    int64     // the least alignment, or 0
	Variants [][]Field // one for a structure, several for a union, none if opaque
	Size     int64     // if opaque
	Pos      Pos
}

// Field is Count members of one type.
type Field struct {
	Type  Type
	Count int64
}

// Layout is what calling conventions need to know about an aggregate.
type Layout struct {
	Size, Align int64
	// IntBytes and FloatBytes have a bit for each of the first 16 bytes that a member of that sort covers.
	IntBytes, FloatBytes uint16
	Element              Type // S or D, if members of that type fill the aggregate
	Opaque               bool // it is, or holds, an opaque type
}

// Layouts lays out the module's aggregates as the target's C compiler would.
func (m *Module) Layouts(arch target.Arch) ([]Layout, error) {
	layouts := make([]Layout, 0, len(m.Aggregates))
	for i := range m.Aggregates {
		a := &m.Aggregates[i]
		layout, problem := a.layout(arch, layouts)
		if problem != "" {
			return nil, m.Errorf(a.Pos, "type :%s %s", a.Name, problem)
		}
		layouts = append(layouts, layout)
	}
	return layouts, nil
}

func (a *Aggregate) layout(arch target.Arch, earlier []Layout) (whole Layout, problem string) {
	const tooLarge = "is larger than 1 GiB"
	if !validAlign(a.Align) {
		return whole, badAlign
	}
	whole = Layout{Size: a.Size, Align: max(a.Align, 1), Opaque: len(a.Variants) == 0}
	if whole.Opaque && a.Align == 0 {
		return whole, "is opaque, so it needs an alignment"
	}
	mixed := whole.Opaque
	for _, fields := range a.Variants {
		var end int64
		for _, field := range fields {
			var member Layout
			switch t := field.Type; {
			case t.isStorable():
				member = scalarLayout(arch, t)
			case t.IsAggregate() && t.Index() < len(earlier):
				member = earlier[t.Index()]
			default:
				return whole, "has a member that is neither a scalar nor an earlier type"
			}
			start := mem.AlignUp(end, member.Align)
			mixed = mixed || start != end
			if end = start + field.Count*member.Size; uint64(field.Count) > MaxSize || end > MaxSize {
				return whole, tooLarge
			}
			whole.Align = max(whole.Align, member.Align)
			if end == start {
				continue
			}
			for at := start; at < min(end, 16); at += member.Size {
				whole.IntBytes |= member.IntBytes << at
				whole.FloatBytes |= member.FloatBytes << at
			}
			mixed = mixed || member.Element == Void || whole.Element != Void && whole.Element != member.Element
			whole.Element, whole.Opaque = member.Element, whole.Opaque || member.Opaque
		}
		whole.Size = max(whole.Size, end)
	}
	if uint64(whole.Size) > MaxSize {
		return whole, tooLarge
	}
	padded := mem.AlignUp(whole.Size, whole.Align)
	if mixed || padded != whole.Size {
		whole.Element = Void
	}
	if len(a.Variants) > 0 {
		whole.Size = padded
	}
	return whole, ""
}

func scalarLayout(arch target.Arch, t Type) Layout {
	layout := Layout{Size: t.Size(), Align: t.Size()}
	if arch == target.I386 {
		layout.Align = min(layout.Align, 4)
	}
	if covered := uint16(1)<<t.Size() - 1; t.IsFloat() {
		layout.FloatBytes, layout.Element = covered, t
	} else {
		layout.IntBytes = covered
	}
	return layout
}

func validAlign(n int64) bool { return n >= 0 && n <= MaxAlign && n&(n-1) == 0 }
