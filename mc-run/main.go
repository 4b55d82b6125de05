// Command mc-run is part of the mc toolchain.
package main

func main() {}
