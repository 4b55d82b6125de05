// Package output replaces files safely: the old file stays whole until the new one is complete,
// and a failure or a signal leaves nothing behind.
package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// File is an output being written. It takes the place of the old file at Commit.
type File struct {
	*os.File
	// Stream reports that the output is a device, a pipe or an open descriptor, which takes only Write, in order.
	Stream bool

	path string
	temp string // the name of the new file, if it has one yet
	done bool
}

// Create starts a new file at path, or on standard output if path is "-". perm is subject to the umask.
// The caller must end with Commit or Abort; Abort after Commit does nothing, so it can be deferred.
func Create(path string, perm fs.FileMode) (*File, error) {
	if path == "-" {
		return &File{File: os.Stdout, Stream: true, path: "standard output", done: true}, nil
	}
	f := &File{path: path}
	var err error
	if info, statErr := os.Stat(path); statErr == nil && !info.Mode().IsRegular() {
		f.Stream = true
		f.File, err = os.OpenFile(path, os.O_WRONLY, 0)
	} else if statErr == nil && namesDescriptor(path) {
		f.Stream = true
		f.File, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	} else if f.File, err = createUnnamed(folderOf(path)+".", perm); err != nil {
		// Not every file system has unnamed files.
		f.temp = tempName(path)
		removeOnSignal(f.temp)
		f.File, err = os.OpenFile(f.temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	}
	if err != nil {
		return nil, f.Fault(err)
	}
	return f, nil
}

// Spare refuses an output that would replace one of the inputs, under whatever name. "-" is a standard stream.
func Spare(path string, inputs ...string) error {
	old, err := os.Stat(path)
	if err != nil || path == "-" || !old.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		info, err := os.Stat(input)
		if input == "-" {
			info, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(old, info) {
			return IsAnInput(path)
		}
	}
	return nil
}

// IsAnInput is the error of Spare, for a caller that has a faster way to know.
func IsAnInput(path string) error { return fmt.Errorf("the output %s is also an input", path) }

// folderOf returns path without its last name. Unlike filepath.Dir it keeps "link/..", which is not ".".
func folderOf(path string) string {
	folder, _ := filepath.Split(path)
	return folder
}

var descriptorFolders = []string{"/dev/fd/", "/proc/*/fd/"}

// namesDescriptor reports whether path leads to a file that a process has open, as /dev/stdout does after "> log".
// Replacing it would lose the contents, and destroy the link. The path must exist, so that its links end.
func namesDescriptor(path string) bool {
	for {
		folder := folderOf(path)
		for _, pattern := range descriptorFolders {
			if matched, _ := filepath.Match(pattern, folder); matched { // the patterns are valid
				return true
			}
		}
		next, err := os.Readlink(path)
		if err != nil {
			return false
		}
		path = next
		if !filepath.IsAbs(next) {
			path = folder + next
		}
	}
}

func tempName(path string) string {
	return folderOf(path) + ".mc-" + strconv.FormatUint(rand.Uint64(), 36)
}

// Fault words an error from writing the file so that it names the output, not the temporary file.
func (f *File) Fault(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}

// Reserve allocates size bytes, so that a full disk shows at once and writes in any order are fast.
func (f *File) Reserve(size int64) error {
	if f.Stream || size == 0 {
		return nil
	}
	if err := reserve(f.File, 0, size); err != nil {
		return f.Fault(err)
	}
	return nil
}

// Appender returns a writer for a file of unknown size, which reserves the room for each write.
func (f *File) Appender() io.Writer { return &appender{file: f} }

type appender struct {
	file *File
	size int64
}

func (a *appender) Write(b []byte) (int, error) {
	if !a.file.Stream && len(b) > 0 {
		if err := reserve(a.file.File, a.size, int64(len(b))); err != nil {
			return 0, err
		}
	}
	a.size += int64(len(b))
	return a.file.Write(b)
}

// Prepare has the kernel put single pages of its cache under reserved bytes. Unlike writes, calls of it run side by side.
func (f *File) Prepare(offset, size int64) { prepare(f.File, offset, size) }

// Commit puts the new file in the place of the old one.
func (f *File) Commit() error {
	if f.done {
		return nil
	}
	defer f.Abort()
	var err error
	if !f.Stream && f.temp == "" {
		if giveName(f.File, f.path) != nil { // most often because there is an old file
			f.temp = tempName(f.path)
			err = giveName(f.File, f.temp)
		}
	}
	if err == nil {
		err = f.Close()
	}
	if err == nil && f.temp != "" {
		err = os.Rename(f.temp, f.path)
	}
	if err != nil {
		return f.Fault(err)
	}
	f.done = true
	return nil
}

// Abort drops the new file.
func (f *File) Abort() {
	if f.done {
		return
	}
	f.done = true
	_ = f.Close() // the contents are not wanted
	if f.temp != "" {
		_ = os.Remove(f.temp)
	}
}

// Write replaces the file at path with data.
func Write(path string, data []byte, perm fs.FileMode) error {
	f, err := Create(path, perm)
	if err != nil {
		return err
	}
	defer f.Abort()
	if err := f.Reserve(int64(len(data))); err != nil {
		return err
	}
	if _, err := f.Write(data); err != nil {
		return f.Fault(err)
	}
	return f.Commit()
}
