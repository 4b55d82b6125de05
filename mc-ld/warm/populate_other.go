//go:build !linux

package warm

func populate(_, _ uintptr) {}
