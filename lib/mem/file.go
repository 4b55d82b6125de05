package mem

import (
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// File is the contents of an input file. It holds no descriptor.
type File struct {
	Data   []byte // read-only
	mapped bool
}

// Files below mapThreshold are read instead of mapped: that is faster, and a link of very many small objects
// stays under the kernel's cap on mappings.
const mapThreshold = 32 << 10

// Open returns the contents of the file at path. It uses bare system calls, which spares each file the
// os package's attempt to register it with the poller.
func Open(path string) (File, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return File{}, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	var stat unix.Stat_t
	if err = unix.Fstat(fd, &stat); err == nil && stat.Mode&unix.S_IFMT != unix.S_IFREG {
		stream := os.NewFile(uintptr(fd), path)
		defer stream.Close()
		data, err := io.ReadAll(stream)
		return File{Data: data}, err
	}
	defer unix.Close(fd)
	var file File
	switch {
	case err != nil:
	case stat.Size < mapThreshold:
		file.Data = make([]byte, stat.Size)
		var n int
		n, err = unix.Read(fd, file.Data)
		file.Data = file.Data[:max(n, 0)]
	default:
		file.Data, err = unix.Mmap(fd, 0, int(stat.Size), unix.PROT_READ, unix.MAP_PRIVATE)
		file.mapped = true
	}
	if err != nil {
		return File{}, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return file, nil
}

// Close releases the contents. Nothing read in place from them may be used afterwards.
func (f File) Close() {
	if f.mapped {
		_ = unix.Munmap(f.Data) // fails only for memory that is not a mapping
	}
}
