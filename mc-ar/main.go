// Command mc-ar is part of the mc toolchain.
package main

func main() {}
