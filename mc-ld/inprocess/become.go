//go:build linux && (amd64 || arm64)

package inprocess

// This file hands the process to a C program. Once that starts, Go never runs on its thread again: the program may
// fork, or install handlers that would overflow a goroutine's stack.

import (
	"debug/elf"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"mc/mc-ld/link"
)

// These are the addresses of two C functions in assembly.
var (
	// start(argc, argv, envp, list, exit) calls each function in a null-terminated list with the first three
	// arguments, and passes the last one's result to exit.
	startAddress uintptr
	// deafen is a signal handler. It blocks every signal in its thread for good, and adds 1 to deafened.
	deafenAddress uintptr
	deafened      uint32
)

func (h *host) become(image *link.Image, args []string) error {
	if err := h.activate(image); err != nil {
		return err
	}
	debug.SetGCPercent(-1)
	if err := takeSignals(); err != nil {
		return link.NeedsProcess("%w", err)
	}
	// Go has raised the limit on open files, which breaks select. Only an exec puts it back, even one that fails.
	_ = syscall.Exec("", nil, nil)
	// Functions run at exit last to first, so these come after whatever the program registers.
	for _, destructor := range slices.Concat(h.libraryDestructors(), image.Destructors) {
		call(libc().atExit, uintptr(destructor), 0, 0)
	}
	argv := cStrings(args)
	if len(args) > 0 { // err and assert print these
		name := *at[uintptr](argv)
		folder, _ := filepath.Split(args[0])
		*at[uintptr](lookUp(purego.RTLD_DEFAULT, "program_invocation_name", "")) = name
		*at[uintptr](lookUp(purego.RTLD_DEFAULT, "program_invocation_short_name", "")) = name + uintptr(len(folder))
	}
	main := image.Symbols[slices.IndexFunc(image.Symbols, func(d link.Definition) bool { return d.Name == "main" })]
	list, envp := slices.Concat(image.Constructors, []uint64{main.Addr, 0}), environment()
	call(libc().dlerror) // forgets the lookups that failed
	call(startAddress, uintptr(len(args)), argv, envp, uintptr(unsafe.Pointer(&list[0])), libc().exit)
	panic("exit returned")
}

// libraryDestructors returns those of the loaded libraries, the last to run first. The loader would run them at exit,
// but only C's start files ask it to.
func (h *host) libraryDestructors() []uint64 {
	if len(h.libraries) == 0 {
		return nil
	}
	var all []uint64
	for _, m := range slices.Backward(loadedLibraries()) {
		if fini := m.tags[elf.DT_FINI]; fini != 0 {
			all = append(all, uint64(m.bias)+fini)
		}
		all = append(all, unsafe.Slice(at[uint64](m.bias+uintptr(m.tags[elf.DT_FINI_ARRAY])), m.tags[elf.DT_FINI_ARRAYSZ]/8)...)
	}
	return all
}

// action is glibc's struct sigaction.
type action struct {
	handler  uintptr
	mask     [16]uint64
	flags    int32
	restorer uintptr
}

func sigaction(signal unix.Signal, next *action) (old action) {
	call(libc().sigaction, uintptr(signal), uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(&old)))
	return old
}

// takeSignals leaves signals as a new process has them: with their default actions, and for this thread to receive.
func takeSignals() error {
	const withContext, onOwnStack, restart, lastSignal = 0x4, 0x08000000, 0x10000000, 64
	// Go uses this signal only to hurry goroutines along, and may yet send it to this thread.
	var mask unix.Sigset_t
	if err := unix.PthreadSigmask(unix.SIG_BLOCK, &unix.Sigset_t{Val: [16]uint64{1 << (unix.SIGURG - 1)}}, &mask); err != nil {
		return err
	}
	defer unix.PthreadSigmask(unix.SIG_SETMASK, &mask, nil) //nolint:errcheck // it has just worked
	goAction := sigaction(unix.SIGURG, &action{handler: deafenAddress, flags: withContext | onOwnStack | restart})
	if err := deafenOtherThreads(unix.SIGURG); err != nil {
		sigaction(unix.SIGURG, &goAction)
		return err
	}
	for signal := unix.Signal(1); signal <= lastSignal; signal++ {
		if signal == unix.SIGURG || sigaction(signal, nil).handler == goAction.handler {
			sigaction(signal, &action{})
		}
	}
	return nil
}

// deafenOtherThreads sends each thread the signal whose handler is deafen. A thread may start another meanwhile.
func deafenOtherThreads(signal unix.Signal) error {
	const patience = 2000 // naps, for a library's thread that blocks the signal already
	done := map[int]bool{unix.Gettid(): true}
	for sent, before := uint32(0), 0; before != len(done); {
		before = len(done)
		threads, err := listThreads()
		if err != nil {
			return err
		}
		for _, thread := range threads {
			if !done[thread] && unix.Tgkill(unix.Getpid(), thread, signal) == nil {
				sent++
			}
			done[thread] = true
		}
		for naps := 0; atomic.LoadUint32(&deafened) < sent && naps < patience; naps++ {
			_ = unix.Nanosleep(&unix.Timespec{Nsec: 10_000}, nil) // waking early is no harm
		}
	}
	return nil
}

func listThreads() ([]int, error) {
	dir, err := openProc("/proc/self/task")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	threads := make([]int, len(names))
	for i, name := range names {
		threads[i], _ = strconv.Atoi(name) // the kernel wrote it
	}
	return threads, err
}
