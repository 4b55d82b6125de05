package binutils

import (
	"debug/elf"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mc/lib/melf"
	"mc/lib/mem"
	"mc/tests/toolchain"
)

// shape is what mc-readelf(1) says of a JSON value.
type shape struct {
	hex, optional, seen bool
	array               bool
	element             *shape            // of an array, if the manual says
	keys                map[string]*shape // of an object
	named               string            // another shape that stands for this one
}

// shapeReader parses the manual's notation.
type shapeReader struct{ tokens []string }

func (r *shapeReader) next() (token string) {
	token, r.tokens = r.tokens[0], r.tokens[1:]
	return token
}

func (r *shapeReader) take(token string) bool {
	return len(r.tokens) > 0 && r.tokens[0] == token && r.next() != ""
}

// members reads keys with their shapes, up to a closing brace or the end.
func (r *shapeReader) members() map[string]*shape {
	keys := map[string]*shape{}
	for len(r.tokens) > 0 && !r.take("}") {
		key := r.next()
		keys[key] = r.value()
	}
	return keys
}

func (r *shapeReader) value() *shape {
	s := &shape{hex: r.take("#")}
	switch {
	case r.take(":"):
		s.named = r.next()
	case r.take("{"):
		s.keys = r.members()
	case r.take("["):
		if s.array = true; r.take("{") {
			s.element = &shape{keys: r.members()}
		} else if r.tokens[0] != "]" {
			s.element = &shape{named: r.next()}
		}
		r.next()
	}
	s.optional = r.take("?")
	return s
}

var hexString = regexp.MustCompile(`^"0x[0-9a-f]+"$`)

func (s *shape) check(t *testing.T, all map[string]*shape, path string, value json.RawMessage) {
	s.seen = true
	switch {
	case s.named != "":
		all[s.named].check(t, all, path, value)
	case s.array:
		var elements []json.RawMessage
		if json.Unmarshal(value, &elements) != nil || elements == nil {
			t.Fatalf("%s is not an array: %s", path, value)
		}
		for _, element := range elements {
			if s.element != nil {
				s.element.check(t, all, path+"[]", element)
			}
		}
	case s.keys != nil:
		var members map[string]json.RawMessage
		must(t, json.Unmarshal(value, &members))
		for key, member := range members {
			if s.keys[key] == nil {
				t.Fatalf("%s.%s is not in the manual", path, key)
			}
			s.keys[key].check(t, all, path+"."+key, member)
		}
		for key, want := range s.keys {
			if members[key] == nil && !want.optional {
				t.Fatalf("%s lacks %s: %s", path, key, value)
			}
		}
	case s.hex && !hexString.Match(value), strings.ContainsRune("[{n", rune(value[0])):
		t.Fatalf("%s is %s", path, value)
	}
}

// unseen returns the keys that no output had.
func (s *shape) unseen(path string) (paths []string) {
	if s.element != nil {
		return s.element.unseen(path)
	}
	for key, member := range s.keys {
		if paths = append(paths, member.unseen(path+"."+key)...); !member.seen {
			paths = append(paths, path+"."+key)
		}
	}
	return paths
}

func TestJSONHasTheShapeInTheManual(t *testing.T) {
	t.Parallel()
	notation := []byte(toolchain.Displays(t, "mc-readelf.1", "JSON")[0])
	reader := shapeReader{regexp.MustCompile(`\w+|\S`).FindAllString(string(notation), -1)}
	all := reader.members()
	file := &shape{keys: maps.Clone(all)}
	for _, view := range all {
		view.optional = true
	}
	file.keys["file"], file.keys["member"], file.keys["warnings"] = &shape{}, &shape{optional: true}, &shape{array: true, optional: true}

	dir := t.TempDir()
	toolchain.Write(t, filepath.Join(dir, "x.cc"), program+"void g(); void h() { g(); } int main() { try { g(); } catch (int) {} }")
	toolchain.Write(t, filepath.Join(dir, "versions"), "V1 { global: table; }; V2 { global: a; } V1;")
	toolchain.Write(t, filepath.Join(dir, "x.s"), ".variant_pcs f\nf: ret\n")
	toolchain.Output(t, dir, "sh", "-ec", `
		arm-linux-gnueabihf-g++ -g -gz -fPIC -c x.cc
		arm-linux-gnueabihf-g++ -o prog x.o -Wl,-E,-z,now,--version-script=versions,--unresolved-symbols=ignore-all
		aarch64-linux-gnu-as -o variant.o x.s
		ar rc lib.a x.o variant.o`)
	const core, mapped = 0x45524f43, 0x46494c45
	const attributesOfSection1 = "A\x13\x00\x00\x00xyz\x00\x02\x0b\x00\x00\x00\x01\x00data"
	files := []string{
		"prog", "lib.a", melfProgram(t, melf.ProgHeap),
		synthetic(t, elf.EM_386, elf.ET_CORE, elf.SHT_NOTE, 0, []uint32{5, 24, mapped, core, 0, 1, 4096, 0x8000, 0x9000, 2, 'a'}),
		synthetic(t, elf.EM_386, elf.ET_REL, elf.SHT_GNU_ATTRIBUTES, 0, mem.View[uint32]([]byte(attributesOfSection1))),
	}
	for _, args := range [][]string{append([]string{"-a", "-x1", "-p1", "--disassemble", "--sizes"}, files...), {"-c", "lib.a"}} {
		output := toolchain.Output(t, dir, "mc-readelf", append(args, "--json")...)
		(&shape{array: true, element: file}).check(t, all, "", json.RawMessage(output))
	}
	if unseen := file.unseen(""); unseen != nil {
		t.Errorf("no output has %v", slices.Sorted(slices.Values(unseen)))
	}
}
