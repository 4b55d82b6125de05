// Command mc-lower is part of the mc toolchain.
package main

func main() {}
