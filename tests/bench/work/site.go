package work

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// A Site is the toolchain under test and the cache beside which it is measured.
type Site struct {
	Root  string // the built tree
	Cache string
	Fresh bool // prepare again what the cache already holds
}

// LLVM is where Debian installs the release whose libraries and tools the benchmark uses.
const LLVM = "/usr/lib/llvm-19"

// needs maps each Debian package to a file or program that shows it to be present.
var needs = map[string]string{
	"binutils":                "readelf",
	"g++":                     "g++",
	"g++-arm-linux-gnueabihf": "arm-linux-gnueabihf-g++",
	"gcc-aarch64-linux-gnu":   "aarch64-linux-gnu-gcc",
	"libc6-dev-arm64-cross":   "/usr/aarch64-linux-gnu/lib/libc.a",
	"libclang-19-dev":         LLVM + "/lib/libclangAST.a",
	"libedit-dev":             "/usr/include/histedit.h",
	"libexpat1-dev":           "/usr/include/expat.h",
	"libffi-dev":              "/usr/lib/x86_64-linux-gnu/libffi.so",
	"libncurses-dev":          "/usr/include/curses.h",
	"libpython3.11-dbg":       "/usr/lib/python3.11/config-3.11d-x86_64-linux-gnu/python.o",
	"libpython3.11-dev":       "/usr/lib/python3.11/config-3.11-x86_64-linux-gnu/python.o",
	"libstdc++6-12-dbg":       "/usr/lib/x86_64-linux-gnu/debug/libstdc++.a",
	"libxml2-dev":             "/usr/include/libxml2",
	"libz3-dev":               "/usr/include/z3.h",
	"libzstd-dev":             "/usr/include/zstd.h",
	"llvm-19-dev":             LLVM + "/lib/libLLVMCore.a",
	"qemu-user":               "qemu-aarch64",
	"rustc":                   "rustc",
	"time":                    "/usr/bin/time",
	"zlib1g-dev":              "/usr/include/zlib.h",
}

// Tool returns the path of one of our tools.
func (s *Site) Tool(name string) string { return filepath.Join(s.Root, "bin", name) }

// Host returns the path of the program that imports the tools.
func (s *Site) Host() string { return filepath.Join(s.Root, "bench-host") }

// Peer returns the path of a linker from conda-forge, whose releases are years newer than Debian's.
func (s *Site) Peer(name string) string { return filepath.Join(s.Cache, "peers", "bin", name) }

// Install fetches whichever inputs and peers are missing.
func (s *Site) Install() error {
	var missing []string
	for name, witness := range needs {
		if _, err := exec.LookPath(witness); err != nil && !exists(witness) {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	f := &Folder{Dir: s.Cache, Err: os.MkdirAll(s.Cache, 0o777)}
	if missing != nil {
		fmt.Fprintln(os.Stderr, "installing", missing)
		apt := []string{"apt-get", "-qq"}
		if os.Geteuid() != 0 {
			apt = slices.Insert(apt, 0, "sudo")
		}
		f.Run(append(apt, "update")...)
		f.Run(slices.Concat(apt, []string{"install", "-y", "--no-install-recommends"}, missing)...)
	}
	if !exists(s.Peer("mold")) || !exists(s.Peer("ld.lld")) {
		fmt.Fprintln(os.Stderr, "installing mold and lld with micromamba")
		f.Run("micromamba", "create", "-qy", "-p", f.Path("peers"), "-c", "conda-forge", "mold", "lld")
	}
	return f.Err
}

// Prepared returns the cache's folder of that name, which prepare fills the first time.
func (s *Site) Prepared(name string, prepare func(*Folder)) *Folder {
	cache := &Folder{Dir: s.Cache}
	if dir := cache.Path(name); !s.Fresh && exists(filepath.Join(dir, "ready")) {
		return &Folder{Dir: dir}
	}
	fmt.Fprintln(os.Stderr, "preparing", name)
	f := cache.Sub(name)
	prepare(f)
	f.Write("ready", "")
	return f
}

// Scratch returns an empty folder for files that the toolchain under test makes, which are never cached.
func (s *Site) Scratch(name string) *Folder {
	return (&Folder{Dir: s.Cache}).Sub(filepath.Join("scratch", name))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
