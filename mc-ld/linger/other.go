//go:build !linux || !(amd64 || arm64)

package linger

// Hold does nothing on this system.
func Hold(string) {}

// Leave does nothing on this system.
func Leave() {}
