package library

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"mc/lib/output"
)

// Extract writes the member into the folder dir, under the last part of its name.
// Whatever has that name already is replaced, never written through, so nothing outside dir can change.
func (m *Member) Extract(dir string, keepTime bool) error {
	name := filepath.Base(m.Name)
	if name == "." || name == ".." || name == "/" {
		return fmt.Errorf("cannot extract a member named %q", m.Name)
	}
	path := filepath.Join(dir, name)
	if path == "-" {
		path = "./-" // not standard output
	}
	// output.Write replaces a link to a regular file, but would write into a device or a pipe.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot extract %s: something that is not a regular file has that name", path)
	}
	mode := fs.FileMode(m.Mode).Perm()
	if err := output.Write(path, m.Data, mode); err != nil || !keepTime {
		return err
	}
	return os.Chtimes(path, time.Time{}, time.Unix(m.Time, 0))
}
