// Package version holds the toolchain's version number.
package version

// Number is the version that every tool reports. The Makefile reads it from this line.
const Number = "0.1.0"
