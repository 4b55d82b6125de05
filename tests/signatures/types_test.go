// Package signatures holds mc-as to each target's C calling convention: random functions call, and are called by,
// code from gcc and clang.
package signatures

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"mc/lib/target"
)

// scalar is a C type that is not an aggregate.
type scalar struct {
	c    string
	ir   string // as a parameter; its last letter names it in memory
	size int
}

var (
	intType    = &scalar{"int", "w", 4}
	longType   = &scalar{"long long", "l", 8}
	floatType  = &scalar{"float", "s", 4}
	doubleType = &scalar{"double", "d", 8}
	scalars    = []*scalar{
		{"signed char", "sb", 1}, {"unsigned char", "ub", 1}, {"short", "sh", 2}, {"unsigned short", "uh", 2},
		intType, longType, floatType, doubleType,
	}
)

func (s *scalar) letter() string { return s.ir[len(s.ir)-1:] }

// class returns the class of a temporary that holds the scalar.
func (s *scalar) class() string {
	if s.size < 4 {
		return "w"
	}
	return s.ir
}

// cType is a scalar, or else a structure or union.
type cType struct {
	*scalar
	name    string
	union   bool
	aligned int // what its first member asks for, or 0
	members []member
}

type member struct {
	*cType
	count int
}

func (t *cType) inC() string {
	if t.scalar != nil {
		return t.c
	}
	return t.name
}

func (t *cType) inIR() string {
	if t.scalar != nil {
		return t.ir
	}
	return ":" + t.name
}

func (t *cType) layout(arch target.Arch) (size, align int, offsets []int) {
	if t.scalar != nil && arch == target.I386 {
		return t.size, min(t.size, 4), nil
	} else if t.scalar != nil {
		return t.size, t.size, nil
	}
	align = max(t.aligned, 1)
	for _, m := range t.members {
		memberSize, memberAlign, _ := m.layout(arch)
		at := (size + memberAlign - 1) &^ (memberAlign - 1)
		if t.union {
			at = 0
		}
		size, align, offsets = max(size, at+m.count*memberSize), max(align, memberAlign), append(offsets, at)
	}
	return (size + align - 1) &^ (align - 1), align, offsets
}

func (t *cType) define(c, ir *strings.Builder) {
	keyword, cAlign, irAlign, separator := "struct", "", "", ", "
	if t.aligned > 0 {
		cAlign, irAlign = fmt.Sprintf("_Alignas(%d) ", t.aligned), fmt.Sprintf("align %d ", t.aligned)
	}
	var cMembers, irMembers []string
	for i, m := range t.members {
		cMembers = append(cMembers, fmt.Sprintf("%s m%d[%d];", m.inC(), i, m.count))
		name := m.inIR()
		if m.scalar != nil {
			name = m.letter()
		}
		if name = fmt.Sprint(name, " ", m.count); t.union {
			keyword, separator, name = "union", " ", "{ "+name+" }"
		}
		irMembers = append(irMembers, name)
	}
	fmt.Fprintf(c, "typedef %s { %s%s } %s;\n", keyword, cAlign, strings.Join(cMembers, " "), t.name)
	fmt.Fprintf(ir, "type :%s = %s{ %s }\n", t.name, irAlign, strings.Join(irMembers, separator))
}

// leaf is a scalar in a value.
type leaf struct {
	*scalar
	path   string // in C
	offset int
	bits   int64 // extended as its type says
}

// value is an argument or a result. Of a union, it has the largest member.
type value struct {
	*cType
	leaves []leaf
}

// signature is a function's type, with the values that its one call passes.
type signature struct {
	seed   uint64
	types  []*cType
	result *value
	args   []value
	fixed  int // how many arguments are named
}

func (s *signature) isVariadic() bool { return s.fixed < len(s.args) }

type generator struct {
	*rand.Rand
	*signature
	arch target.Arch
}

func pick[T any](g *generator, items ...T) T { return items[g.IntN(len(items))] }

func generate(seed uint64, arch target.Arch) *signature {
	g := &generator{rand.New(rand.NewPCG(seed, 0)), &signature{seed: seed}, arch}
	if g.IntN(8) > 0 {
		result := g.value(g.anyType(scalars))
		g.result = &result
	}
	// Favouring one sort of scalar uses up its registers, which is where the rules get hard.
	choice := pick(g, scalars, scalars, scalars[:6], scalars[6:])
	for range g.IntN(pick(g, 4, 10, 18)) {
		g.args = append(g.args, g.value(g.anyType(choice)))
	}
	if g.fixed = len(g.args); g.IntN(4) == 0 {
		g.args, g.fixed = append(g.args, g.value(&cType{scalar: intType})), g.fixed+1 // va_start wants a plain one
		for range 1 + g.IntN(14) {
			g.args = append(g.args, g.value(&cType{scalar: pick(g, intType, longType, doubleType)}))
		}
		if g.IntN(2) == 0 { // vaarg has no aggregates, so these come last and only C reads them
			g.args = append(g.args, g.value(g.aggregate(scalars, 1)), g.value(g.aggregate(choice, 1)))
		}
	}
	return g.signature
}

func (g *generator) anyType(choice []*scalar) *cType {
	if g.IntN(5) < 2 {
		return g.aggregate(pick(g, choice, choice, scalars[6:7], scalars[7:], scalars[:2]), 2)
	}
	return &cType{scalar: pick(g, choice...)}
}

func (g *generator) aggregate(choice []*scalar, depth int) *cType {
	t := &cType{union: g.IntN(8) == 0}
	for range 1 + g.IntN(pick(g, 2, 3, 5)) {
		m := member{&cType{scalar: pick(g, choice...)}, pick(g, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 1+g.IntN(12))}
		if depth > 1 && g.IntN(6) == 0 {
			m = member{g.aggregate(choice, depth-1), pick(g, 1, 1, 2)}
		}
		t.members = append(t.members, m)
	}
	if g.IntN(12) == 0 {
		_, first, _ := t.members[0].layout(g.arch)
		t.aligned = max(first, pick(g, 16, 16, 32, 64)) // C cannot lower an alignment
	}
	t.name, g.types = fmt.Sprintf("type%d_%d", g.seed, len(g.types)), append(g.types, t)
	return t
}

func (g *generator) value(t *cType) value { return value{t, g.leaves(t, "", 0)} }

func (g *generator) leaves(t *cType, path string, offset int) (all []leaf) {
	switch t.scalar {
	case nil:
	case floatType:
		return []leaf{{t.scalar, path, offset, int64(int32(math.Float32bits(float32(g.NormFloat64()))))}}
	case doubleType:
		return []leaf{{t.scalar, path, offset, int64(math.Float64bits(g.NormFloat64()))}}
	default:
		bits := int64(g.Uint64()) >> (64 - 8*t.size)
		if t.ir[0] == 'u' {
			bits &= 1<<(8*t.size) - 1
		}
		return []leaf{{t.scalar, path, offset, bits}}
	}
	_, _, offsets := t.layout(g.arch)
	largest := 0
	for i, m := range t.members {
		size, _, _ := m.layout(g.arch)
		if t.union && size*m.count <= largest {
			continue
		} else if t.union {
			all, largest = nil, size*m.count
		}
		for n := range m.count {
			all = append(all, g.leaves(m.cType, fmt.Sprintf("%s.m%d[%d]", path, i, n), offset+offsets[i]+n*size)...)
		}
	}
	return all
}
