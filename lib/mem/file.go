package mem

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// File is the contents of an input file. It holds no descriptor.
type File struct {
	Data   []byte // read-only, if it comes from Open
	mapped bool
}

const (
	mapThreshold = 32 << 10 // smaller files are faster to read than to map
	maxMappings  = 40_000   // the kernel allows about 65,000
)

var mappings atomic.Int32

// Open returns the contents of the file at path. It uses bare system calls, which spares each file the
// os package's attempt to register it with the poller.
func Open(path string) (File, error) { return open(path, 0) }

// OpenRegular is Open for a path that comes from inside a file. It refuses devices and pipes, which may never end.
func OpenRegular(path string) (File, error) { return open(path, unix.O_NONBLOCK) }

// CannotOpen words a failure to get at an input as every tool does. A nil err is no failure.
func CannotOpen(path string, err error) error {
	if err == nil {
		return nil
	}
	if worded, ok := errors.AsType[*fs.PathError](err); ok {
		err = worded.Err
	}
	return &fs.PathError{Op: "cannot open", Path: cmp.Or(path, `""`), Err: err}
}

func open(path string, flags int) (File, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|flags, 0)
	if err != nil {
		return File{}, CannotOpen(path, err)
	}
	var stat unix.Stat_t
	if err = unix.Fstat(fd, &stat); err == nil && stat.Mode&unix.S_IFMT != unix.S_IFREG {
		stream := os.NewFile(uintptr(fd), path)
		defer stream.Close()
		if flags&unix.O_NONBLOCK != 0 {
			return File{}, CannotOpen(path, errors.New("not a regular file"))
		}
		data, err := io.ReadAll(stream)
		return File{Data: data}, CannotOpen(path, err)
	}
	defer unix.Close(fd)
	var file File
	switch {
	case err != nil:
	case stat.Size >= mapThreshold && mappings.Load() < maxMappings:
		if file.Data, err = unix.Mmap(fd, 0, int(stat.Size), unix.PROT_READ, unix.MAP_PRIVATE); err == nil {
			mappings.Add(1)
			file.mapped = true
			break
		}
		fallthrough // not every file system can map
	default:
		file.Data, err = readAll(fd, Carve[byte](int(stat.Size)))
	}
	if err != nil {
		return File{}, CannotOpen(path, err)
	}
	return file, nil
}

func readAll(fd int, data []byte) ([]byte, error) {
	for filled := 0; filled < len(data); {
		n, err := unix.Read(fd, data[filled:])
		if n <= 0 {
			return data[:filled], err
		}
		filled += n
	}
	return data, nil
}

// Zeros returns writable zeros that take memory only where they are written.
func Zeros(size uint64) (File, error) {
	data, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		mappings.Add(1)
	}
	return File{Data: data, mapped: err == nil}, err
}

// Close releases the contents. Nothing read in place from them may be used afterwards.
func (f File) Close() {
	if f.mapped {
		mappings.Add(-1)
		_ = unix.Munmap(f.Data) // fails only for memory that is not a mapping
	}
}
