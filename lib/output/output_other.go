//go:build !linux

package output

import (
	"errors"
	"io/fs"
	"os"
)

func createUnnamed(string, fs.FileMode) (*os.File, error) { return nil, errors.ErrUnsupported }

func giveName(*os.File, string) error { return errors.ErrUnsupported }

func reserve(f *os.File, offset, size int64) error { return f.Truncate(offset + size) }

func prepare(_ *os.File, _, _ int64) {}
