// Command mc-ld is part of the mc toolchain.
package main

func main() {}
