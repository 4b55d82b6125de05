# make bench measures everything and redraws the chart. To choose: make bench BENCH='-runs 3 clang tools'
BENCH ?=

.PHONY: bench
bench: all
	$(GO) build -o build/bench ./tests/bench
	build/bench $(BENCH)
