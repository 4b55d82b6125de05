package compile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"mc/lib/mem"
	"mc/lib/runtime/include"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
)

// loader finds the files that a program includes and embeds.
type loader struct{ Options }

func builtinHeader(name string) (scan.Loaded, bool) {
	text, ok := include.Header(name)
	path := "<" + name + ">"
	return scan.Loaded{Path: path, Key: path, Text: text, System: true}, ok
}

// Load looks for "name" beside the file that names it, and for <name> among the built-in headers.
// Then it tries the include paths, where <name> may leave out ".mc".
func (l *loader) Load(name string, angled bool, from *source.File) (scan.Loaded, error) {
	folders, spellings := append([]string{filepath.Dir(from.Name)}, l.IncludePaths...), []string{name}
	if angled {
		if header, ok := builtinHeader(name); ok {
			return header, nil
		}
		folders, spellings = l.IncludePaths, []string{name + ".mc", name}
	}
	if filepath.IsAbs(name) {
		folders = []string{""}
	}
	if l.NoFiles {
		folders = nil
	}
	for _, folder := range folders {
		for _, spelling := range spellings {
			file, err := read(join(folder, spelling))
			if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
				return file, err
			}
		}
	}
	if angled {
		return scan.Loaded{}, fmt.Errorf("there is no header <%s>, built in or on the include path", name)
	}
	return scan.Loaded{}, fmt.Errorf("cannot find %q beside this file or on the include path", name)
}

// join is filepath.Join without the cleaning of "..", which is wrong after a symbolic link.
func join(folder, name string) string {
	if folder == "" || folder == "." {
		return name
	}
	return filepath.Clean(folder) + "/" + name
}

func read(path string) (scan.Loaded, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return scan.Loaded{}, err
	case !info.Mode().IsRegular():
		return scan.Loaded{}, fmt.Errorf("%s is not a regular file", path)
	case info.Size() >= source.MaxText:
		return scan.Loaded{}, fmt.Errorf("%s is larger than 2 GiB", path)
	}
	data, err := os.ReadFile(path)
	return scan.Loaded{Path: path, Key: fileKey(path), Text: mem.String(data)}, err
}

// fileKey returns the same text for every path to one file.
func fileKey(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return path // standard input
	}
	stat := info.Sys().(*syscall.Stat_t)
	return fmt.Sprint(stat.Dev, ":", stat.Ino)
}
