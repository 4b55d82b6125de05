// Package root finds the installed tree, which may be moved or reached through a symbolic link.
package root

import (
	"fmt"
	"os"
	"path/filepath"

	"mc/lib/target"
)

// Find returns the folder that holds bin/, lib/ and etc/, from the real location of the running executable.
func Find() (string, error) {
	exe, err := os.Executable()
	if err == nil {
		exe, err = filepath.EvalSymlinks(exe)
	}
	if err != nil {
		return "", fmt.Errorf("cannot find the toolchain's root: %w", err)
	}
	return filepath.Dir(filepath.Dir(exe)), nil
}

// RuntimeArchive is the name of the runtime library in a target's folder.
const RuntimeArchive = "libmcrt.a"

// TargetDir returns the folder of a target's start files and runtime archive.
func TargetDir(root string, t target.Target) string {
	return filepath.Join(root, "lib", "mc", t.String())
}
