# make bench measures everything, writes the tables to build/bench.md and redraws the chart.
# To choose, and write nothing: make bench BENCH='-runs 3 clang tools'
BENCH ?= -runs 9 -markdown build/bench.md -chart docs/performance.svg

.PHONY: bench profile build/bench
bench: build/bench
	build/bench $(BENCH)

# make profile renews the profile that guides the compiler's inlining in mc-ld. A stale one only costs speed.
profile: build/bench
	build/bench -profile mc-ld/default.pgo

build/bench: all
	$(GO) build -o $@ ./tests/bench
