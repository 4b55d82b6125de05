package library

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"mc/lib/mem"
	"mc/lib/output"
)

// errChanged reports that someone else replaced the archive after it was read.
var errChanged = errors.New("the archive changed")

// Update reads the archive at path, lets change alter it, and replaces the file if change asks for that.
// If there is no file, change gets an empty library and exists is false.
//
// The update is all or nothing. If another one finishes in the meantime, as happens under make -j,
// this one starts again from its result, so change may be called more than once.
func Update(path string, format Format, change func(l *Library, exists bool) (save bool, err error)) error {
	for {
		if err := tryUpdate(path, format, change); !errors.Is(err, errChanged) {
			return err
		}
	}
}

func tryUpdate(path string, format Format, change func(*Library, bool) (bool, error)) error {
	l := &Library{Path: path}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		// A pipe or a device holds no old archive, and reading it might never end.
		if save, err := change(l, false); err != nil || !save {
			return err
		}
		return l.Save(format)
	}
	var before fs.FileInfo
	held, err := os.Open(path) // while it is open, no new file can get its identity
	if err == nil {
		defer held.Close()
		if before, err = held.Stat(); err == nil {
			l, err = Read(path)
		}
	}
	if err != nil && held != nil {
		return err
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return mem.CannotOpen(path, err)
	}
	if save, err := change(l, before != nil); err != nil || !save {
		return err
	}
	return l.save(format, func(now fs.FileInfo) bool { return before == nil && now == nil || os.SameFile(before, now) })
}

// Save writes the archive in place of whatever is at its path.
func (l *Library) Save(format Format) error {
	return l.save(format, func(fs.FileInfo) bool { return true })
}

func (l *Library) save(format Format, expected func(now fs.FileInfo) bool) error {
	out, err := l.layOut(format)
	if err != nil {
		return err
	}
	path := l.Path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // the link stays a link
	}
	if path == "-" {
		path = "./-"
	}
	file, err := output.Create(path, 0o666)
	if err != nil {
		return err
	}
	defer file.Abort()
	if err := file.Reserve(int64(out.size)); err != nil {
		return err
	}
	if err := writePieces(file.File, l.encode(out, format)); errors.Is(err, syscall.EFAULT) {
		return mem.ErrTruncated
	} else if err != nil {
		return file.Fault(err)
	}
	if file.Stream {
		return file.Commit()
	}

	defer lockFolder(filepath.Dir(path))()
	old, _ := os.Stat(path) // nil if there is none
	if !expected(old) {
		return errChanged
	}
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	return file.Commit()
}

// lockFolder keeps other updates out for the instant between checking an archive and replacing it.
// It gives up after a while, since the holder may be a parent process, as in "flock . make".
func lockFolder(dir string) (unlock func()) {
	const patience, pause = time.Second, 200 * time.Microsecond
	fd, err := syscall.Open(dir, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return func() {}
	}
	for start := time.Now(); time.Since(start) < patience; time.Sleep(pause) {
		if !errors.Is(syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
			break
		}
	}
	return func() { _ = syscall.Close(fd) }
}
