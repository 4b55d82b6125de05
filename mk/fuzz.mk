# make fuzz runs each fuzz target in turn. FUZZ chooses among them by folder or name: make fuzz FUZZ=Link FUZZTIME=1h
FUZZTIME ?= 1m
FUZZ ?= .

# Left to itself, Go spends nearly all the time shrinking large inputs that were merely interesting.
.PHONY: fuzz
fuzz: all
	@grep -roE --include='*_test.go' '^func Fuzz\w*' $(MODULES) | grep -e '$(FUZZ)' | while IFS=': ' read -r file _ name; do \
		echo "$$name in $${file%/*}"; \
		$(GO) test ./$${file%/*} -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x || exit 1; done
