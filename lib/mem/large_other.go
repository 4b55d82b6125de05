//go:build !linux

package mem

func populate(_, _ uintptr) {}
