// Command mc-readelf is part of the mc toolchain.
package main

func main() {}
