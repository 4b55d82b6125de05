# make builds a relocatable tree in build/. It needs only Go and make.

GO ?= go
TOOLS := mc-lower mc-as mc-ar mc-ld mc-readelf mc-run
MODULES := lib $(TOOLS) tests
PACKAGES := $(MODULES:%=./%/...)
PAGES := $(wildcard man/*.[1-8])

export CGO_ENABLED := 0
export GOFLAGS += -buildvcs=false -trimpath -tags=urfave_cli_no_docs

.PHONY: all tools pages runtime test lint clean
all: tools pages runtime

tools:
	@mkdir -p build/bin build/libexec/mc
	$(GO) build -o build/bin/ $(TOOLS:%=./%)
	@ln -sf mc-ld build/bin/ld.mc
	@ln -sf mc-ar build/bin/mc-ranlib
	@ln -sf ../../bin/mc-ld build/libexec/mc/ld

pages:
	@for page in $(PAGES); do dir=build/share/man/man$${page##*.}; mkdir -p $$dir && cp $$page $$dir/; done

# The chain builds its own start files and runtime archive.
runtime: tools
-include lib/runtime/runtime.mk $(wildcard mk/*.mk)

test: all
	$(GO) test -count=1 $(PACKAGES)

lint:
	@unformatted=$$(gofmt -l $(MODULES)); [ -z "$$unformatted" ] || { echo "needs gofmt: $$unformatted"; exit 1; }
	$(GO) vet $(PACKAGES)
	golangci-lint run $(PACKAGES)

clean:
	rm -rf build dist
