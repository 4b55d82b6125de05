// Package startup does for a link what a compiler driver would: it tells what kind of program the listed objects
// form, and adds the start files and support libraries that such a program needs.
package startup

import (
	"debug/elf"
	"fmt"
	"strings"

	"mc/lib/archive"
	"mc/lib/elffile"
	"mc/lib/melf"
	"mc/lib/mem"
	"mc/lib/par"
	"mc/lib/target"
	"mc/mc-ld/config"
	"mc/mc-ld/macho"
)

// Survey is what the files on a command line say about the link.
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
	err       error
}

// Look surveys the files of a link, and leaves their contents in its inputs so that they are read once.
// With no telling file, the first library in a folder of -L gives the target.
func Look(cfg *config.Config) (Survey, error) {
	all := make([]facts, len(cfg.Inputs))
	par.For(len(all), func(i int) { all[i] = examine(cfg, &cfg.Inputs[i]) })
	var s Survey
	for i, f := range all {
		in := &cfg.Inputs[i]
		if f.err != nil {
			return s, f.err
		}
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
	return s, nil
}

// StartsWithMELF reports whether the first file of a link is MELF.
func StartsWithMELF(cfg *config.Config) bool {
	for i := range cfg.Inputs {
		if in := &cfg.Inputs[i]; in.Kind == config.File && !in.Binary {
			_ = load(cfg, in) // the link reports a file that cannot be read
			t, _ := targetOf(cfg, in)
			return t.OS == target.MELF
		}
	}
	return false
}

// load reads an input's file, unless that has been done.
func load(cfg *config.Config, in *config.Input) error {
	if in.Data != nil {
		return nil
	}
	contents, err := mem.Open(cfg.InSysroot(in.Name))
	if err != nil {
		return err
	}
	in.Data, in.FromFile = contents.Data, true
	return nil
}

func examine(cfg *config.Config, in *config.Input) (found facts) {
	if in.Kind != config.File || in.Binary {
		return found
	}
	if found.err = load(cfg, in); found.err != nil {
		return found
	}
	found.target, found.hasTarget = targetOf(cfg, in)
	if macho.Is(in.Data) {
		converted, err := macho.ToELF(in.Data)
		if err != nil {
			return facts{err: fmt.Errorf("%s: %w", in.Name, err)}
		}
		in.Data, in.FromFile = converted, false
	}
	if !elffile.Is(in.Data) {
		// A script such as glibc's libc.so stands in for a shared object.
		found.shared = !archive.Is(in.Data) && strings.HasSuffix(in.Name, ".so")
	} else if err := found.readELF(in.Data); err != nil {
		found.err = fmt.Errorf("%s: %w", in.Name, err)
	}
	return found
}

func (found *facts) readELF(data []byte) error {
	var f elffile.File
	if err := f.Parse(data); err != nil {
		return err
	}
	found.shared = elf.Type(f.Header.Type) == elf.ET_DYN
	table := f.Find(elf.SHT_SYMTAB)
	if table == 0 || elf.Type(f.Header.Type) != elf.ET_REL {
		return nil
	}
	symbols, names, err := f.SymbolTable(table)
	found.defines = rootsAmong(symbols, names, found.target.OS)
	return err
}

// targetOf returns the target of an ELF or Mach-O file, or of an archive's first indexed member.
func targetOf(cfg *config.Config, in *config.Input) (target.Target, bool) {
	data := in.Data
	if archive.Is(data) {
		var thin archive.Loader
		defer thin.Close()
		data = firstMember(cfg.InSysroot(in.Name), data, &thin)
	}
	var f elffile.File
	if f.ParseHeader(data) != nil {
		arch, ok := macho.ArchOf(data)
		return target.Target{Arch: arch}, ok
	}
	arch, ok := target.ArchOf(elf.Machine(f.Header.Machine))
	t := target.Target{Arch: arch}
	if elf.OSABI(f.Header.Ident[elf.EI_OSABI]) == melf.OSABI {
		t.OS = target.MELF
	}
	return t, ok
}

// firstMember returns nil for a damaged archive, which the link reports.
func firstMember(path string, data []byte, thin *archive.Loader) []byte {
	if parsed, err := archive.Parse(data); err == nil {
		for _, offset := range parsed.Symbols() {
			member, err := parsed.MemberAt(offset)
			if err == nil && parsed.Thin {
				member, _ = thin.Load(path, member)
			}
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
				if library := (config.Input{Name: dir + "/" + name}); load(cfg, &library) == nil {
					return targetOf(cfg, &library)
				}
			}
		}
	}
	return target.Target{}, false
}
