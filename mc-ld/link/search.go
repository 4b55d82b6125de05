package link

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path/filepath"
	"strings"
	"syscall"

	"mc/lib/archive"
	"mc/lib/diag"
	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/lib/target"
	"mc/mc-ld/arch"
	"mc/mc-ld/macho"
	"mc/mc-ld/script"
)

// searchPath yields the folders that hold libraries, in order.
func (l *linker) searchPath() iter.Seq[string] {
	return func(yield func(string) bool) {
		all := func(dirs []string) bool {
			for _, dir := range dirs {
				if !yield(l.cfg.InSysroot(dir)) {
					return false
				}
			}
			return true
		}
		if !all(l.cfg.SearchDirs) || !l.cfg.NoScriptDirs && !all(l.scriptDirs) || l.cfg.SystemDirs == nil {
			return
		}
		if !l.hasArch {
			all(l.cfg.SystemDirs(target.Host().Arch))
			return
		}
		if l.systemDirs == nil {
			l.systemDirs = l.cfg.SystemDirs(l.archID)
		}
		all(l.systemDirs)
	}
}

// try opens a file that may not exist. One for another target is passed over with a warning.
func (l *linker) try(path, wanted string) ([]byte, bool) {
	if known, ok := l.byPath[path]; ok && known.file != nil {
		return known.file.raw, true
	} else if ok {
		return nil, true
	}
	if l.absent[path] {
		return nil, false
	}
	data, err := l.open(path)
	if err != nil {
		l.absent[path] = true
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && !errors.Is(err, syscall.EISDIR) {
			l.log.warn(err)
		}
		return nil, false
	}
	if l.hasArch && l.isForeign(path, data) {
		if !l.cfg.QuietSearch {
			l.log.warnf("skipping incompatible %s when searching for %s", path, wanted)
		}
		return nil, false
	}
	return data, true
}

func (l *linker) search(wanted string, names ...string) (string, []byte, error) {
	for dir := range l.searchPath() {
		for _, name := range names {
			path := dir + "/" + name
			if data, ok := l.try(path, wanted); ok {
				return path, data, nil
			}
		}
	}
	return "", nil, fmt.Errorf("cannot find %s", wanted)
}

func (l *linker) findLibrary(name string, static bool) (string, []byte, error) {
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		return l.search("-l"+name, exact)
	}
	if !static && !l.relocatable() {
		return l.search("-l"+name, "lib"+name+".so", "lib"+name+".a")
	}
	path, data, err := l.search("-l"+name, "lib"+name+".a")
	if err != nil {
		if shared, _, missing := l.search("-l"+name, "lib"+name+".so"); missing == nil {
			err = fmt.Errorf("%w: only a dynamic link can use %s, and there is no lib%s.a", err, shared, name)
		}
	}
	return path, data, err
}

// findScript finds a script for -T or INCLUDE, or a version script: in the current folder, then on the search path.
func (l *linker) findScript(name string) (*diag.Source, error) {
	source, err := l.openSource(l.cfg.InSysroot(name))
	if err != nil && !filepath.IsAbs(name) {
		for dir := range l.searchPath() {
			if found, err := l.openSource(dir + "/" + name); err == nil {
				return found, nil
			}
		}
	}
	return source, err
}

// findNamedByScript finds a file that an INPUT or GROUP command names.
func (l *linker) findNamedByScript(scriptPath, name string) (string, []byte, error) {
	candidates := []string{filepath.Join(filepath.Dir(scriptPath), name), name}
	if path := l.cfg.InSysroot(name); path != name {
		candidates = []string{path}
	} else if filepath.IsAbs(name) && l.isInSysroot(scriptPath) {
		candidates = []string{l.cfg.Sysroot + name}
	} else if filepath.IsAbs(name) {
		candidates = []string{name}
	}
	for _, path := range candidates {
		if data, ok := l.try(path, name); ok {
			return path, data, nil
		}
	}
	if len(candidates) == 1 {
		return "", nil, fmt.Errorf("cannot find %s", candidates[0])
	}
	return l.search(name, name)
}

func (l *linker) isInSysroot(path string) bool {
	if l.cfg.Sysroot == "" || l.cfg.Sysroot == "/" {
		return false
	}
	real := func(path string) string {
		path, _ = filepath.Abs(path)
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		return path
	}
	return strings.HasPrefix(real(filepath.Dir(path))+"/", real(l.cfg.Sysroot)+"/")
}

// firstObject returns data, or its first member if it is an archive.
func (l *linker) firstObject(path string, data []byte) []byte {
	if !archive.Is(data) {
		return data
	}
	parsed, err := archive.Parse(data)
	if err != nil {
		return nil
	}
	for _, offset := range parsed.Symbols() {
		if f := l.memberAt(&library{path: path, archive: parsed}, offset); f.err == nil {
			return f.raw
		}
		break
	}
	return nil
}

// archOf returns the architecture of an object, shared object or archive.
func (l *linker) archOf(path string, data []byte) (target.Arch, bool) {
	var f elffile.File
	if data = l.firstObject(path, data); f.ParseHeader(data) != nil {
		return macho.ArchOf(data)
	}
	return archOfELF(&f)
}

func archOfELF(f *elffile.File) (target.Arch, bool) {
	id, ok := target.ArchOf(elf.Machine(f.Header.Machine))
	return id, ok && !f.Big && f.Is64 == (id.PtrSize() == 8)
}

// isForeign reports whether a library, or a script that stands in for one, is for another target.
func (l *linker) isForeign(path string, data []byte) bool {
	if first := l.firstObject(path, data); macho.Is(first) {
		id, ok := macho.ArchOf(first)
		return ok && id != l.archID
	} else if f := (elffile.File{}); f.ParseHeader(first) == nil {
		id, ok := archOfELF(&f)
		return !ok || id != l.archID || isMELF(&f.Header) != (l.cfg.MELF != nil)
	}
	if archive.Is(data) || isObject(data) {
		return false
	}
	parsed, err := script.Parse(diag.NewSource(path, mem.String(data)), l.findScript)
	if err != nil {
		return false
	}
	id, ok := arch.ByFormat(parsed.Format)
	return ok && id != l.archID
}
