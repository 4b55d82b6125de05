//go:build linux && (amd64 || arm64)

package inprocess

// An executable's code finds a thread-local variable at a constant distance from the thread pointer, so the image needs
// a block at one distance in every thread, those not yet started included. Only the dynamic loader can arrange that.
// It keeps some room for shared objects that use the initial-exec model, so the block is passed off as one of those:
// a module with nothing in it but a PT_TLS segment, and one relocation through which the loader tells the distance.
//
// glibc keeps about 1.6 KiB of such room, unless the tunable glibc.rtld.optional_static_tls asks for more.

import (
	"debug/elf"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/lib/target"
	"mc/mc-ld/arch"
	"mc/mc-ld/link"
)

// tlsModule is the module's file, which the block's first contents follow.
type tlsModule struct {
	_        elf.Header64
	segments [4]elf.Prog64
	dynamic  [7]elf.Dyn64
	symbol   elf.Sym64 // the null symbol, which also serves as the empty string table
	reloc    elf.Rela64
	distance int64
}

func encodeTLSModule(template []byte, size, align uint64) []byte {
	modules := make([]tlsModule, 1)
	m, host := &modules[0], target.Host().Arch
	align = max(align, 1)
	start := mem.AlignUp(uint64(unsafe.Sizeof(*m)), align)
	end := start + uint64(len(template))
	segment := func(kind elf.ProgType, offset, fileSize, size, align uint64) elf.Prog64 {
		return elf.Prog64{Type: uint32(kind), Flags: uint32(elf.PF_R | elf.PF_W), Off: offset, Vaddr: offset, Filesz: fileSize, Memsz: size, Align: align}
	}
	dynamicSize := uint64(unsafe.Sizeof(m.dynamic))
	m.segments = [...]elf.Prog64{
		segment(elf.PT_LOAD, 0, end, end, uint64(os.Getpagesize())),
		segment(elf.PT_DYNAMIC, uint64(unsafe.Offsetof(m.dynamic)), dynamicSize, dynamicSize, 8),
		segment(elf.PT_TLS, start, uint64(len(template)), size, align),
		segment(elf.PT_GNU_STACK, 0, 0, 0, 16), // without it the loader would make every stack executable
	}
	tag := func(tag elf.DynTag, value uintptr) elf.Dyn64 { return elf.Dyn64{Tag: int64(tag), Val: uint64(value)} }
	m.dynamic = [...]elf.Dyn64{
		tag(elf.DT_SYMTAB, unsafe.Offsetof(m.symbol)), tag(elf.DT_STRTAB, unsafe.Offsetof(m.symbol)), tag(elf.DT_STRSZ, 1),
		tag(elf.DT_RELA, unsafe.Offsetof(m.reloc)), tag(elf.DT_RELASZ, unsafe.Sizeof(m.reloc)), tag(elf.DT_RELAENT, unsafe.Sizeof(m.reloc)),
		tag(elf.DT_NULL, 0),
	}
	m.reloc = elf.Rela64{Off: uint64(unsafe.Offsetof(m.distance)), Info: uint64(arch.For(host, arch.Options{}).Dynamic.TPOff)}
	file := make([]byte, end)
	copy(file, mem.Bytes(modules))
	copy(file[start:], template)
	elffile.Encoder{Is64: true}.PutHeader(file, elf.Header64{
		Type: uint16(elf.ET_DYN), Machine: uint16(host.Machine()), Phoff: uint64(unsafe.Offsetof(m.segments)), Phnum: uint16(len(m.segments)),
	})
	return file
}

var tlsModules atomic.Uint64

// uniquePath returns a path to an open file that no earlier call has. The loader takes a path that it has seen before
// for the same module, and descriptors are reused. So a count is spelled out in steps that lead nowhere.
func uniquePath(fd int) string {
	steps := strings.NewReplacer("0", "/", "1", "/.").Replace(strconv.FormatUint(tlsModules.Add(1), 2))
	return "/proc/self/fd" + steps + "/" + strconv.Itoa(fd)
}

// ReserveTLS implements link.Host.
func (h *host) ReserveTLS(template []byte, size, align uint64) (distance int64, err error) {
	if err := h.releaseTLS(); err != nil { // of an attempt that failed
		return 0, err
	}
	refuse := func(err error) (int64, error) {
		return 0, link.NeedsProcess("no room in every thread for %d bytes of thread-local data aligned to %d: %w", size, align, err)
	}
	if align > uint64(os.Getpagesize()) {
		return refuse(unix.EINVAL)
	}
	fd, err := unix.MemfdCreate("mc-tls", unix.MFD_CLOEXEC)
	if err != nil {
		return refuse(err)
	}
	file := os.NewFile(uintptr(fd), "mc-tls")
	defer file.Close()
	if _, err = file.Write(encodeTLSModule(template, size, align)); err != nil {
		return refuse(err)
	}
	if h.tls, err = dlopen(uniquePath(fd)); err != nil {
		return refuse(err)
	}
	return at[tlsModule](at[linkMap](h.tls).bias).distance, nil
}

func (h *host) releaseTLS() error {
	handle := h.tls
	h.tls = 0
	if handle == 0 {
		return nil
	}
	return purego.Dlclose(handle)
}
