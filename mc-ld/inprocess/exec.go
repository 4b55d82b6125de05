package inprocess

import (
	"runtime"
	"slices"

	"mc/mc-ld/link"
)

// Exec links a C program into this process and becomes it, much as syscall.Exec would: constructors and main get args,
// which start with the program's name, signals have their default actions, and the process ends through C's exit.
// It returns only an error, and then none of the program has run. ErrNeedsProcess means that the program could tell
// that it is a guest, and should be linked as an executable.
//
// Go's threads stay, with every signal blocked, so no other goroutine may be at work and the collector is turned off.
// The program gets the stack of the calling thread.
func Exec(options Options, args []string) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	options.CLibrary, options.Keep = true, append(slices.Clip(options.Keep), "main")
	image, err := load(&options)
	if err != nil {
		return err
	}
	if err = image.checkGuest(); err == nil {
		err = image.host.become(image.linked, args)
	}
	_ = image.host.release() // the first error says more
	return err
}

// revealing lists the functions that behave differently for a guest. The first two would leave Go's threads holding
// the process open, the next two fail where there are threads, and the rest know only what the loader has mapped.
var revealing = [...]string{"pthread_exit", "thrd_exit", "unshare", "setns", "backtrace", "dladdr", "dl_iterate_phdr"}

func (image *Image) checkGuest() error {
	for _, name := range revealing {
		if image.host.imports(name) {
			return link.NeedsProcess("it uses %s", name)
		}
	}
	// The libraries are bound already, so they would go on using their own malloc, say, beside the program's.
	inLibrary := image.host.libraryNames()
	for _, d := range image.linked.Symbols {
		if d.Overrides && (d.InShared || inLibrary(d.Name)) {
			return link.NeedsProcess("a library would have to use its %s", d.Name)
		}
	}
	return nil
}
