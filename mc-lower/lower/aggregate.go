package lower

import (
	"fmt"
	"hash/fnv"
	"strings"

	"mc/mc-lower/types"
)

// longestTypeName is the length above which a name made of other names is replaced by its hash.
const longestTypeName = 60

// typeName returns a type's name in the IR. That of a tuple or array says what it holds.
func typeName(t *types.Type, known map[*types.Type]string) string {
	switch {
	case t.Kind == types.Ref:
		return "uptr"
	case t.Name != "":
		return t.Name
	case known[t] != "":
		return known[t]
	}
	parts := []string{fmt.Sprint("tuple", len(t.Fields))}
	if t.Kind == types.Array {
		parts[0] = fmt.Sprint("array", t.Len)
	}
	t.Parts(func(part *types.Type) { parts = append(parts, typeName(part, known)) })
	name := strings.Join(parts, ".")
	if len(name) > longestTypeName {
		hash := fnv.New128a()
		hash.Write([]byte(name))
		name = fmt.Sprintf("%s..%x", parts[0], hash.Sum(nil))
	}
	known[t] = name
	return name
}

// typeWriter defines aggregate types, each once and after its parts.
type typeWriter struct {
	*Unit
	text    []byte
	names   map[*types.Type]string
	defined map[string]bool
}

// define makes sure that t is defined, and returns it as a member of another aggregate.
func (w *typeWriter) define(t *types.Type) string {
	if !t.IsAggregate() {
		return string(w.storageOf(t))
	}
	name := ":" + typeName(t, w.names)
	if w.defined[name] {
		return name
	}
	w.defined[name] = true
	var body string
	switch t.Kind {
	case types.Array:
		body = fmt.Sprintf("{ %s %d }", w.define(t.Elem), t.Len)
	case types.Enum:
		body = "{ w }"
		var union []string
		for _, v := range t.Variants {
			if members := w.members(v.Fields); members != "" {
				union = append(union, members)
			}
		}
		if union != nil {
			w.text = fmt.Appendf(w.text, "type %s.enum = { %s }\n", name, strings.Join(union, " "))
			body = "{ w, " + name + ".enum }"
		}
	default:
		body = w.members(t.Fields)
	}
	w.text = fmt.Appendf(w.text, "type %s = %s\n", name, body)
	return name
}

// members returns the fields that take room, in braces, or nothing if none does.
func (w *typeWriter) members(fields []types.Field) string {
	var list []string
	for _, f := range fields {
		if f.Type.Size > 0 {
			list = append(list, w.define(f.Type))
		}
	}
	if len(list) == 0 {
		return ""
	}
	return "{ " + strings.Join(list, ", ") + " }"
}
