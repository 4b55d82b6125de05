//go:build !linux || !(amd64 || arm64)

package inprocess

import (
	"runtime"

	"mc/mc-ld/link"
)

// On other systems no image ever exists, so all but newHost is here only for the compiler.

type host struct{ link.Host }

func newHost(*Options) (*host, error) {
	return nil, link.NeedsProcess("%s/%s is not supported", runtime.GOOS, runtime.GOARCH)
}

func (*host) activate(*link.Image) error         { return nil }
func (*host) become(*link.Image, []string) error { return nil }
func (*host) construct([]uint64)                 {}
func (*host) runExitFunctions(uint64)            {}
func (*host) release() error                     { return nil }
func (*host) libraryNames() func(string) bool    { return nil }
func (*host) imports(string) bool                { return false }
func call(uintptr, ...uintptr) uintptr           { return 0 }
func choose(uint64) uintptr                      { return 0 }
func bind[F any](*F, uintptr)                    {}
