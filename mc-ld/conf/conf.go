// Package conf reads mc-ld.conf, which says where the system root and its libraries are.
package conf

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"mc/lib/diag"
	"mc/lib/mem"
	"mc/lib/root"
	"mc/lib/target"
)

// targetVariable stands for the link's target, such as aarch64-melf, in a library folder.
const targetVariable = "$TARGET"

// Settings is the configuration in force.
type Settings struct {
	Root        string   `toml:"root"`
	LibraryPath []string `toml:"library-path"` // relative folders are under Root
	Read        []string `toml:"-"`            // the files that it came from
}

// Default returns the settings of a root that has no configuration.
func Default(root string) Settings {
	return Settings{Root: root, LibraryPath: []string{"lib/mc/" + targetVariable, "lib"}}
}

// Choose returns the settings of the given root, or if that is empty those of the installed toolchain.
func Choose(dir string, noConfig bool) (Settings, error) {
	if dir != "" {
		dir, err := filepath.Abs(dir)
		return Default(dir), err
	}
	dir, err := root.Find()
	settings := Default(dir)
	if err == nil && !noConfig {
		err = settings.Load(Files(dir))
	}
	return settings, err
}

// Files returns where configuration may be: with the toolchain, for the machine and for the user.
func Files(root string) []string {
	files := []string{filepath.Join(root, "etc", "mc-ld.conf"), "/etc/mc/mc-ld.conf"}
	if home := os.Getenv("HOME"); home != "" {
		files = append(files, filepath.Join(home, ".mc", "etc", "mc-ld.conf"))
	}
	return files
}

// Load reads those of the files that exist. Each key of a later one replaces that of an earlier one.
func (s *Settings) Load(files []string) error {
	for _, path := range files {
		if _, err := os.Stat(path); err != nil { // also for another user's home, which sudo may leave in HOME
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return mem.CannotOpen(path, err)
		}
		if err := s.apply(diag.NewSource(path, string(text))); err != nil {
			return err
		}
		s.Read = append(s.Read, path)
	}
	return nil
}

func (s *Settings) apply(source *diag.Source) error {
	var file Settings
	err := toml.NewDecoder(strings.NewReader(source.Text)).DisallowUnknownFields().Decode(&file)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		fault := &unknown.Errors[0]
		return at(source, fault).Errorf("unknown key %q: the keys are root and library-path", strings.Join(fault.Key(), "."))
	}
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		if strings.Contains(fault.Error(), "cannot decode") { // the library would speak of Go's types
			return at(source, fault).Errorf("wrong type: root is a string, and library-path an array of strings")
		}
		return at(source, fault).Errorf("%s", strings.TrimPrefix(fault.Error(), "toml: "))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", source.Name, err)
	}
	if file.Root != "" {
		s.Root = under(filepath.Dir(source.Name), file.Root)
	}
	if file.LibraryPath != nil {
		s.LibraryPath = file.LibraryPath
	}
	return nil
}

func at(source *diag.Source, fault *toml.DecodeError) diag.Span {
	line, column := fault.Position()
	offset := column - 1
	for text := range strings.Lines(source.Text) {
		if line--; line <= 0 {
			break
		}
		offset += len(text)
	}
	offset = max(0, min(offset, len(source.Text)))
	return diag.Span{Source: source, Start: offset, End: offset}
}

func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// LibraryDirs returns the configured library folders of a target.
func (s *Settings) LibraryDirs(t target.Target) []string {
	dirs := make([]string, len(s.LibraryPath))
	for i, dir := range s.LibraryPath {
		dirs[i] = under(s.Root, strings.ReplaceAll(dir, targetVariable, t.String()))
	}
	return dirs
}

// Dump returns the settings as a configuration file, with comments that name their sources.
func (s *Settings) Dump() (string, error) {
	var b strings.Builder
	for _, path := range s.Read {
		fmt.Fprintf(&b, "# from %q\n", path)
	}
	err := toml.NewEncoder(&b).Encode(s)
	return b.String(), err
}
