# make builds a relocatable tree in build/. It needs only Go and make.

GO ?= go
PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^const Number = "\(.*\)"/\1/p' lib/version/version.go)
TOOLS := mc-lower mc-as mc-ar mc-ld mc-readelf mc-run
MODULES := lib $(TOOLS) tests
PACKAGES := $(MODULES:%=./%/...)
PAGES := $(wildcard man/*.[1-8])
LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

export CGO_ENABLED := 0
export GOFLAGS += -buildvcs=false -trimpath -tags=urfave_cli_no_docs

.PHONY: all tools pages completion runtime deps test lint portable install dist clean
all: tools pages completion runtime

tools:
	@mkdir -p build/bin build/libexec/mc
	$(GO) build -o build/bin/ $(TOOLS:%=./%)
	@ln -sf mc-ld build/bin/ld.mc
	@ln -sf mc-ar build/bin/mc-ranlib
	@ln -sf ../../bin/mc-ld build/libexec/mc/ld

pages:
	@for page in $(PAGES); do dir=build/share/man/man$${page##*.}; mkdir -p $$dir && cp $$page $$dir/; done
	@ln -sf mc-ld.1 build/share/man/man1/ld.mc.1
	@ln -sf mc-ar.1 build/share/man/man1/mc-ranlib.1

completion:
	@mkdir -p build/share/bash-completion/completions build/share/zsh/site-functions
	@for tool in $(TOOLS); do cp etc/completion/mc.bash build/share/bash-completion/completions/$$tool; done
	@cp etc/completion/mc.zsh build/share/zsh/site-functions/_mc

# The chain builds its own start files and runtime archive.
runtime: tools
-include lib/runtime/runtime.mk $(wildcard mk/*.mk)

# apt-install installs those of the given Debian packages that are missing.
apt-install = missing=$$(for p in $(1); do dpkg-query -W -f '$${Status}' $$p 2>/dev/null | grep -q 'ok installed' || echo $$p; done); \
	[ -z "$$missing" ] || { sudo=$$([ $$(id -u) = 0 ] || echo sudo); \
	$$sudo apt-get update -qq && $$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $$missing; }

deps:
	@$(call apt-install,$(sort $(shell cat tests/packages/*.txt)))

test: all
	$(GO) test -count=1 $(PACKAGES)

# The linter caches absolute paths, and reports false faults once another checkout that it has seen is gone.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/build/lint-cache
lint:
	@unformatted=$$(gofmt -l $(MODULES)); [ -z "$$unformatted" ] || { echo "needs gofmt: $$unformatted"; exit 1; }
	$(GO) vet $(PACKAGES)
	$(if $(shell command -v golangci-lint),golangci-lint,$(GO) run $(LINTER)) run $(PACKAGES)

# portable checks that each module builds on its own, and that the tools build for other hosts.
portable:
	for module in $(MODULES); do (cd $$module && GOWORK=off $(GO) vet ./...) || exit 1; done
	GOOS=linux GOARCH=arm64 $(GO) build $(TOOLS:%=./%)
	GOOS=darwin GOARCH=arm64 $(GO) build $(TOOLS:%=./%)

# Of the usual shells, only bash expands the tilde of PREFIX=~/.local.
INSTALLED = "$(DESTDIR)$(if $(filter ~%,$(firstword $(PREFIX))),$(HOME)$(PREFIX:~%=%),$(PREFIX))"

# lib and share may be links to other folders, and the configuration may have been edited.
install: all
	mkdir -p $(INSTALLED)/etc $(INSTALLED)/lib $(INSTALLED)/share
	cp -RPf build/bin build/libexec $(INSTALLED)
	cp -RPf build/lib/* $(INSTALLED)/lib/
	cp -RPf build/share/* $(INSTALLED)/share/
	[ -e $(INSTALLED)/etc/mc-ld.conf ] || cp build/etc/mc-ld.conf $(INSTALLED)/etc/

DISTDIR ?= dist
DIST = mc-$(VERSION)-$(shell $(GO) env GOHOSTOS)-$(shell $(GO) env GOHOSTARCH)
dist: all
	rm -rf "$(DISTDIR)/$(DIST)" && mkdir -p "$(DISTDIR)/$(DIST)"
	cp -RP $(addprefix build/,bin etc lib libexec share) README.md docs examples "$(DISTDIR)/$(DIST)"
	cd "$(DISTDIR)" && tar -czf $(DIST).tar.gz $(DIST) && rm -r $(DIST)

clean:
	rm -rf build dist
