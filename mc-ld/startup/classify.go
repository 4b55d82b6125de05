package startup

import (
	"debug/elf"
	"fmt"
	"math/bits"
	"strings"

	"mc/lib/mem"
	"mc/lib/target"
)

// Form is the kind of whole program that objects form.
type Form uint8

// The forms.
const (
	LowLevel Form = iota // it starts itself
	Program              // main, then fini
	Model                // init, life for as long as it asks, then fini
)

// rootSet is a set of the symbols that decide a program's form.
type rootSet uint8

const (
	rootMain rootSet = 1 << iota
	rootInit
	rootLife
	rootFini
	lowStart
	lowLife

	programRoots = rootMain | rootFini
	modelRoots   = rootInit | rootLife | rootFini
	lowRoots     = lowStart | lowLife
)

var rootNames = [...]string{"main", "init", "life", "fini", "_start", "_life"}

// rootsAmong returns the roots that a symbol table defines. MELF's must be strong functions. Plain ELF's may also be
// weak, or untyped as in assembly. A weak _start is only a fallback for links without start files.
func rootsAmong(symbols []elf.Sym64, names []byte, os target.OS) (found rootSet) {
	for i := range symbols {
		s := &symbols[i]
		bind, kind := elf.ST_BIND(s.Info), elf.ST_TYPE(s.Info)
		if bind == elf.STB_LOCAL || elf.SectionIndex(s.Shndx) == elf.SHN_UNDEF {
			continue
		}
		var allowed rootSet
		if bind == elf.STB_GLOBAL {
			allowed = lowRoots
		}
		if bind == elf.STB_GLOBAL && kind == elf.STT_FUNC || os != target.MELF && (kind == elf.STT_FUNC || kind == elf.STT_NOTYPE) {
			allowed |= programRoots | modelRoots
		}
		name := mem.CString(names, s.Name)
		for bit, wanted := range rootNames {
			if name == wanted {
				found |= 1 << bit & allowed
			}
		}
	}
	return found
}

func (set rootSet) each(yield func(root rootSet, name string) bool) {
	for ; set != 0; set &= set - 1 {
		if !yield(set&-set, rootNames[bits.TrailingZeros8(uint8(set))]) {
			return
		}
	}
}

func (set rootSet) String() string {
	var names []string
	for _, name := range set.each {
		names = append(names, name)
	}
	return strings.Join(names, " and ")
}

func (s *Survey) defined() (all rootSet) {
	for _, o := range s.objects {
		all |= o.defines
	}
	return all
}

// OwnsEntry reports whether a listed object has a strong _start.
func (s *Survey) OwnsEntry() bool { return s.defined()&lowStart != 0 }

// Lifecycle lists where the listed objects define _start and _life. It is empty if they do not.
func (s *Survey) Lifecycle() string { return s.where(lowRoots) }

// together reports whether one object defines all of a set.
func (s *Survey) together(set rootSet) bool {
	for _, o := range s.objects {
		if o.defines&set == set {
			return true
		}
	}
	return false
}

// where lists the definitions of a set, as in "main in a.o, fini in b.o".
func (s *Survey) where(set rootSet) string {
	var places []string
	for root, name := range set.each {
		for _, o := range s.objects {
			if o.defines&root != 0 {
				places = append(places, name+" in "+o.name)
			}
		}
	}
	return strings.Join(places, ", ")
}

// Classify returns the form of the listed objects. Libraries have no say in it.
func (s *Survey) Classify() (Form, error) {
	all := s.defined()
	switch {
	case s.Target.OS == target.MELF:
		return s.classifyMELF(all)
	case all&lowStart != 0:
		return LowLevel, nil
	case all&rootMain != 0:
		return Program, nil
	case all&modelRoots == modelRoots:
		return Model, nil
	}
	return LowLevel, nil
}

func (s *Survey) classifyMELF(all rootSet) (Form, error) {
	form, label, needed := Program, "PROGRAM", programRoots
	if all&(rootInit|rootLife) != 0 {
		form, label, needed = Model, "MODEL", modelRoots
	}
	switch {
	case all&^lowRoots == 0:
		return LowLevel, nil
	case all&lowRoots != 0:
		return 0, fmt.Errorf("a program with its own lifecycle (%s) cannot also have PROGRAM or MODEL roots (%s)",
			s.where(lowRoots), s.where(all&^lowRoots))
	case form == Model && all&rootMain != 0:
		return 0, fmt.Errorf("PROGRAM and MODEL roots are mixed: %s", s.where(all&^rootFini))
	case all == rootFini:
		return 0, fmt.Errorf("incomplete program: found %s, but neither main nor init and life", s.where(all))
	case all != needed:
		return 0, fmt.Errorf("incomplete %s: found %s, but not %s as a strong global function", label, s.where(all), needed&^all)
	case !s.together(needed):
		return 0, fmt.Errorf("split %s: one object must define all its roots, but found %s", label, s.where(all))
	}
	return form, nil
}
