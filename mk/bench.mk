# make bench measures everything, writes the tables to build/bench.md and redraws the chart.
# To choose, and write nothing: make bench BENCH='-runs 3 clang tools'
BENCH ?= -runs 9 -markdown build/bench.md -chart docs/performance.svg

.PHONY: bench
bench: all
	$(GO) build -o build/bench ./tests/bench
	$(GO) build -o build/bench-host ./tests/bench/host
	build/bench $(BENCH)
