# sweep-binutils compares mc-ar and mc-readelf with GNU's tools on every ELF file and archive that the system has.
.PHONY: sweep-binutils
sweep-binutils: tools
	$(GO) test -count=1 -timeout=2h ./tests/binutils -run 'RealFiles|RealArchives' -sweep
