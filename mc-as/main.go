// Command mc-as is part of the mc toolchain.
package main

func main() {}
