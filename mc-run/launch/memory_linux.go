package launch

import (
	"os"

	"golang.org/x/sys/unix"
)

// highDescriptor is out of the way of a program that counts on the numbers that open gives it.
const highDescriptor = 200

// memoryFile returns a new file that can be executed whatever the options of the temporary folder's mount.
func memoryFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("mc-run", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	if high, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, highDescriptor); err == nil {
		_ = unix.Close(fd)
		fd = high
	}
	return os.NewFile(uintptr(fd), "mc-run"), nil
}
