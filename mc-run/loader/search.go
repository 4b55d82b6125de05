package loader

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"syscall"

	"mc/lib/elffile"
	"mc/lib/melf"
	"mc/lib/mem"
	"mc/lib/printable"
)

// findLibraries returns all that a program needs, directly or not, breadth first and once each.
func findLibraries(program *module, dirs func() ([]string, error)) ([]*module, error) {
	dirs = sync.OnceValues(dirs)
	modules, seen := []*module{program}, map[string]bool{}
	for i := 0; i < len(modules); i++ {
		for _, soname := range modules[i].needed {
			if seen[soname] {
				continue
			}
			path, err := dirs()
			if err != nil {
				return nil, err
			}
			library, err := findLibrary(soname, modules[i], path)
			if err != nil {
				return nil, err
			}
			modules, seen[soname] = append(modules, library), true
		}
	}
	return modules[1:], nil
}

// findLibrary passes over files for other targets, so that one path can serve them all. Any other fault ends the search.
func findLibrary(soname string, user *module, dirs []string) (*module, error) {
	if soname == "" || strings.Contains(soname, "/") {
		return nil, fmt.Errorf("%s needs %q, which is not a soname", user.name, soname)
	}
	var tried strings.Builder
	for _, dir := range dirs {
		path := strings.TrimSuffix(dir, "/") + "/" + soname
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && !info.Mode().IsRegular() {
			fmt.Fprintf(&tried, "\n  not in %s", dir)
			continue
		}
		contents, err := mem.Open(path)
		if err != nil {
			return nil, err
		}
		if isForeign(contents.Data, user) {
			fmt.Fprintf(&tried, "\n  %s is not for %s-melf", path, user.arch)
			continue
		}
		library, err := readMELF(contents.Data, elf.ET_DYN)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if own := mem.CString(library.names, uint32(library.tags[elf.DT_SONAME])); own != soname {
			return nil, fmt.Errorf("%s: has the soname %q, but %s needs %q", path, own, user.name, soname)
		}
		library.name = path
		return library, nil
	}
	return nil, fmt.Errorf("cannot find the library %s, which %s needs; name its folder with -L%s", printable.String(soname), user.name, &tried)
}

func isForeign(data []byte, user *module) bool {
	var f elffile.File
	return f.ParseHeader(data) == nil && (f.Header.Machine != user.file.Header.Machine || elf.OSABI(f.Header.Ident[elf.EI_OSABI]) != melf.OSABI)
}
