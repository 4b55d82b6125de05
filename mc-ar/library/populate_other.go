//go:build !linux

package library

func (*Member) populate() {}
