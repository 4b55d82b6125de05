# The linker's configuration, and the names under which mc-ld --run offers it to a build.
# gcc prefers real-ld to any other linker, even one that -fuse-ld names, as rustc's links do.
LD_TRIPLES := x86_64-linux-gnu i686-linux-gnu aarch64-linux-gnu arm-linux-gnueabihf
LD_ALIASES := ld real-ld ld.bfd ld.gold ld.lld $(LD_TRIPLES:%=%-ld)

.PHONY: ld-files
all: ld-files
ld-files:
	@mkdir -p build/etc build/libexec/mc/run
	@cp etc/mc-ld.conf build/etc/
	@for name in $(LD_ALIASES); do ln -sf ../../../bin/mc-ld build/libexec/mc/run/$$name; done
