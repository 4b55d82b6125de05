# make sysroot TARGET=aarch64 fills build/sysroot/linux-aarch64 with musl and libgcc.a from Debian's packages.
# apt keeps its lists in a temporary folder, so this needs no root and changes nothing on the system.

TARGET ?= $(shell uname -m)
SYSROOT_ARCH = $(patsubst i686,i386,$(patsubst arm64,aarch64,$(firstword $(subst -, ,$(TARGET)))))
DEBIAN_x86_64 := amd64
DEBIAN_i386 := i386
DEBIAN_aarch64 := arm64
DEBIAN_arm := armhf

.PHONY: sysroot
sysroot: build/sysroot/linux-$(SYSROOT_ARCH)/libc.a
deps: build/sysroot/linux-aarch64/libc.a

build/sysroot/linux-%/libc.a:
	$(if $(DEBIAN_$*),,$(error there is no sysroot for $*: choose x86_64, i386, aarch64 or arm))
	@set -e; mkdir -p build/sysroot; work=$$(mktemp -d "$(CURDIR)/build/sysroot/work.XXXXXX"); trap 'rm -rf "$$work"' EXIT; \
	cd "$$work"; mkdir -p lists/partial cache root/lib; : > status; \
	apt() { tool=$$1; shift; $$tool -o Dir::State::lists="$$work/lists" -o Dir::State::status="$$work/status" -o Dir::Cache="$$work/cache" \
		-o APT::Architecture=$(DEBIAN_$*) -o APT::Architectures=$(DEBIAN_$*) -o APT::Sandbox::User="$$(id -un)" -o Acquire::Languages=none "$$@"; }; \
	apt apt-get -qq update; \
	gcc=$$(apt apt-cache depends gcc | sed -n 's/^ *Depends: \(gcc-[0-9]*\)$$/\1/p'); \
	apt apt-get -qq download musl musl-dev lib$$gcc-dev; \
	for package in *.deb; do dpkg-deb -x $$package files; done; \
	cp -L $$(find files -path '*-musl*/*' \( -name '*.[oa]' -o -name libc.so \)) files/usr/lib/gcc/*/*/libgcc.a root; \
	mv files/usr/include/*-musl* root/include; \
	ln -s ../libc.so root/lib/ld-musl-$(patsubst arm,armhf,$*).so.1; \
	rm -rf ../linux-$*; mv root ../linux-$*
