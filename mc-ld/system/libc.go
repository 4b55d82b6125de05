package system

import (
	"debug/elf"
	"fmt"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/lib/target"
)

// CLibrary is an installed glibc or musl.
type CLibrary struct {
	Dir    string // holds its start files
	Shared bool   // there is a libc.so
	// Interpreter is musl's loader. It is empty for glibc, whose loader is the architecture's usual one.
	Interpreter string
}

// FindCLibrary returns the first C library for an architecture in dirs.
func FindCLibrary(dirs []string, arch target.Arch) (CLibrary, error) {
	for _, dir := range dirs {
		if machineOf(dir+"/crt1.o") != arch.Machine() {
			continue
		}
		lib := CLibrary{Dir: dir, Shared: Exists(dir + "/libc.so")}
		if !lib.Shared && !Exists(dir+"/libc.a") {
			continue
		}
		if machineOf(dir+"/libc.so") != elf.EM_NONE { // glibc's is a script
			name := arch.String()
			if arch == target.ARM {
				name = "armhf"
			}
			lib.Interpreter = "/lib/ld-musl-" + name + ".so.1"
		}
		return lib, nil
	}
	return CLibrary{}, fmt.Errorf("cannot find a C library for %s with its start file crt1.o; name its folder with -L", arch)
}

// machineOf returns the machine of an ELF file, and EM_NONE for anything else.
func machineOf(path string) elf.Machine {
	contents, err := mem.Open(path)
	if err != nil {
		return elf.EM_NONE
	}
	defer contents.Close()
	var f elffile.File
	if f.ParseHeader(contents.Data) != nil {
		return elf.EM_NONE
	}
	return elf.Machine(f.Header.Machine)
}
