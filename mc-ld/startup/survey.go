// Package startup does for a link what a compiler driver would: it tells what kind of program the listed objects
// form, and adds the start files and support libraries that such a program needs.
package startup

import (
	"debug/elf"
	"os"
	"path/filepath"
	"strings"

	"mc/lib/archive"
	"mc/lib/elffile"
	"mc/lib/melf"
	"mc/lib/mem"
	"mc/lib/par"
	"mc/lib/target"
	"mc/mc-ld/config"
)

// Survey is what the files on a command line say about the link.
// A file that cannot be read or parsed says nothing: the link itself reports it.
type Survey struct {
	Target       target.Target
	HasTarget    bool
	SharedObject string // the first that is named by its path
	objects      []object
}

// object is a listed object that defines symbols of the lifecycle.
type object struct {
	name    string
	defines rootSet
}

// facts is what one file says.
type facts struct {
	target    target.Target
	hasTarget bool
	shared    bool
	defines   rootSet
}

// Look surveys the files of a link, and leaves their contents in its inputs so that they are read once.
// With no telling file, the first library in a folder of -L gives the target.
func Look(cfg *config.Config) Survey {
	all := make([]facts, len(cfg.Inputs))
	par.For(len(all), func(i int) { all[i] = examine(&cfg.Inputs[i]) })
	var s Survey
	for i, f := range all {
		in := &cfg.Inputs[i]
		if f.hasTarget && !s.HasTarget {
			s.Target, s.HasTarget = f.target, true
		}
		if f.shared && s.SharedObject == "" {
			s.SharedObject = in.Name
		}
		if f.defines != 0 && !in.Lazy {
			s.objects = append(s.objects, object{in.Name, f.defines})
		}
	}
	if !s.HasTarget {
		s.Target, s.HasTarget = targetOfLibraries(cfg)
	}
	if !s.HasTarget {
		s.Target = target.Host()
	}
	if cfg.HasArch {
		s.Target.Arch = cfg.Arch
	}
	return s
}

// StartsWithMELF reports whether the first file of a link is MELF.
func StartsWithMELF(inputs []config.Input) bool {
	for i := range inputs {
		if in := &inputs[i]; in.Kind == config.File && !in.Binary {
			t, _ := targetOf(contentsOf(in))
			return t.OS == target.MELF
		}
	}
	return false
}

func contentsOf(in *config.Input) []byte {
	if in.Data == nil {
		contents, _ := mem.Open(in.Name)
		in.Data = contents.Data
	}
	return in.Data
}

func examine(in *config.Input) (found facts) {
	if in.Kind != config.File || in.Binary {
		return found
	}
	data := contentsOf(in)
	found.target, found.hasTarget = targetOf(data)
	var f elffile.File
	if f.Parse(data) != nil {
		// A script such as glibc's libc.so stands in for a shared object.
		found.shared = len(data) > 0 && !archive.Is(data) && strings.HasSuffix(in.Name, ".so")
		return found
	}
	found.shared = elf.Type(f.Header.Type) == elf.ET_DYN
	if table := f.Find(elf.SHT_SYMTAB); table != 0 && elf.Type(f.Header.Type) == elf.ET_REL {
		if symbols, names, err := f.SymbolTable(table); err == nil {
			found.defines = rootsAmong(symbols, names, found.target.OS)
		}
	}
	return found
}

// targetOf returns the target of an ELF file, or of an archive's first indexed member.
func targetOf(data []byte) (target.Target, bool) {
	if archive.Is(data) {
		data = firstMember(data)
	}
	var f elffile.File
	if f.ParseHeader(data) != nil {
		return target.Target{}, false
	}
	arch, ok := target.ArchOf(elf.Machine(f.Header.Machine))
	t := target.Target{Arch: arch}
	if elf.OSABI(f.Header.Ident[elf.EI_OSABI]) == melf.OSABI {
		t.OS = target.MELF
	}
	return t, ok
}

func firstMember(data []byte) []byte {
	if parsed, err := archive.Parse(data); err == nil {
		for _, offset := range parsed.Symbols() {
			member, _ := parsed.MemberAt(offset)
			return member.Data
		}
	}
	return nil
}

func targetOfLibraries(cfg *config.Config) (target.Target, bool) {
	for _, in := range cfg.Inputs {
		if in.Kind != config.Library {
			continue
		}
		names := []string{"lib" + in.Name + ".so", "lib" + in.Name + ".a"}
		if exact, ok := strings.CutPrefix(in.Name, ":"); ok {
			names = []string{exact}
		}
		for _, dir := range cfg.SearchDirs {
			for _, name := range names {
				path := filepath.Join(dir, name)
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					return targetOf(contentsOf(&config.Input{Name: path}))
				}
			}
		}
	}
	return target.Target{}, false
}
