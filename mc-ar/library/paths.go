package library

import (
	"path/filepath"
)

// locator finds where files really are, so that two spellings of one path compare equal and so that
// ".." in a thin archive's names leads where it should from behind a symbolic link.
type locator struct {
	folders map[string]string
}

// locate returns the absolute path of a file, with the links among its folders followed.
func (c *locator) locate(path string) string {
	dir, name := filepath.Split(path)
	found, ok := c.folders[dir]
	if !ok {
		found = dir
		if !filepath.IsAbs(dir) {
			working, _ := filepath.Abs(".") // without one, paths stay relative and still compare
			found = working + "/" + dir
		}
		if resolved, err := filepath.EvalSymlinks(found); err == nil {
			found = resolved
		}
		if c.folders == nil {
			c.folders = map[string]string{}
		}
		c.folders[dir] = found
	}
	return filepath.Join(found, name)
}

// storedPath returns the name under which the thin archive at archivePath records the file at path.
func (c *locator) storedPath(archivePath, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	located := c.locate(path)
	if relative, err := filepath.Rel(filepath.Dir(c.locate(archivePath)), located); err == nil {
		return relative
	}
	return located
}
