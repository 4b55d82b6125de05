//go:build linux && (amd64 || arm64)

package inprocess

// This file is the way out of Go: calls, C's memory, and the dynamic loader.

import (
	"io"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"mc/lib/mem"
)

// call calls a C function whose arguments are integers or addresses.
//
//go:uintptrescapes
func call(function uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

func bind[F any](function *F, addr uintptr) { purego.RegisterFunc(function, addr) }

// at returns the value at an address outside Go's heap.
func at[T any](addr uintptr) *T { return (*T)(unsafe.Add(nil, addr)) }

func cString(s string) *byte { return &append([]byte(s), 0)[0] }

// cFunctions holds what this package needs of the C library.
type cFunctions struct {
	dlsym, dlvsym, dlerror, getauxval, strdup, calloc, exit, atExit, finalize, sigaction uintptr
}

var libc = sync.OnceValue(func() *cFunctions {
	find := func(name string) uintptr {
		addr, _ := purego.Dlsym(purego.RTLD_DEFAULT, name) // newHost checks that this is glibc, which has them all
		return addr
	}
	return &cFunctions{
		dlsym: find("dlsym"), dlvsym: find("dlvsym"), dlerror: find("dlerror"), getauxval: find("getauxval"),
		strdup: find("strdup"), calloc: find("calloc"), exit: find("exit"), sigaction: find("sigaction"),
		atExit: find("__cxa_atexit"), finalize: find("__cxa_finalize"),
	}
})

// lookUp returns the address of a symbol in a shared object or its dependencies, or 0.
func lookUp(handle uintptr, name, version string) uintptr {
	if version != "" {
		return call(libc().dlvsym, handle, uintptr(unsafe.Pointer(cString(name))), uintptr(unsafe.Pointer(cString(version))))
	}
	return call(libc().dlsym, handle, uintptr(unsafe.Pointer(cString(name))))
}

// dlopen keeps to one thread, which is where the loader leaves the reason for a failure.
func dlopen(path string) (uintptr, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

// choose calls an ifunc's resolver as glibc's loader does. On x86-64 it takes no arguments.
func choose(resolver uint64) uintptr {
	const atHWCAP, atHWCAP2, hasSecondArgument = 16, 26, 1 << 62
	hwcap := call(libc().getauxval, atHWCAP)
	capabilities := &[3]uintptr{3 * 8, hwcap, call(libc().getauxval, atHWCAP2)}
	return call(uintptr(resolver), hwcap|hasSecondArgument, uintptr(unsafe.Pointer(capabilities)))
}

// cStrings returns a null-terminated list in C's memory, where it stays for good.
func cStrings(texts []string) uintptr {
	list := call(libc().calloc, uintptr(len(texts)+1), 8)
	for i, text := range texts {
		*at[uintptr](list + 8*uintptr(i)) = call(libc().strdup, uintptr(unsafe.Pointer(cString(text))))
	}
	return list
}

// openProc opens a file under /proc without starting Go's poller, whose descriptors a program under Exec might close.
func openProc(path string) (*os.File, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

func readProc(path string) (string, error) {
	file, err := openProc(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	return mem.String(data), err
}
