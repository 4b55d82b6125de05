# The start files, runtime archive and MELF loader of every target, built by the chain itself.

RUNTIME_ARCHES := x86_64 i386 aarch64 arm
RUNTIME_START := crt0 crt1 crti crtn

# These members call functions of the program's own or of a C library, which MELF has no use for.
RUNTIME_LINUX_ONLY := atexit aarch64/auxv

# go build touches a tool even when it is up to date, so a file that changes only with the tools' contents stands for them.
build/runtime/compiler.sum: SUMMED := mc-lower mc-as mc-ar
build/runtime/linker.sum: SUMMED := mc-ld
build/runtime/compiler.sum build/runtime/linker.sum: tools
	@mkdir -p $(@D) && sum=$$(cksum $(SUMMED:%=build/bin/%)) && { echo "$$sum" | cmp -s - $@ || echo "$$sum" > $@; }

# The headers are inside mc-lower.
RUNTIME_INPUTS := build/runtime/compiler.sum lib/runtime/runtime.mk $(wildcard lib/runtime/start/*.mc)

# $(call runtime-object,TARGET[,OPTIONS]) compiles $< to $@. A pipe would hide a failure of its first command.
runtime-object = mkdir -p $(@D) && build/bin/mc-lower --target $(1) $(2) -o $@.ir $< && build/bin/mc-as --pic -o $@ $@.ir && rm $@.ir

# $(call runtime-members,ARCH,OS)
runtime-members = $(filter-out $(if $(filter melf,$(2)),$(RUNTIME_LINUX_ONLY)), \
	$(patsubst lib/runtime/lib/%.mc,%,$(sort $(wildcard lib/runtime/lib/*.mc lib/runtime/lib/$(1)/*.mc))))

define runtime-target
runtime: $(RUNTIME_START:%=build/lib/mc/$(1)-$(2)/%.o) build/lib/mc/$(1)-$(2)/libmcrt.a
runtime: build/lib/mc/$(1)-linux/crtmodel.o

build/lib/mc/$(1)-$(2)/%.o: lib/runtime/start/%.mc $(RUNTIME_INPUTS)
	@$$(call runtime-object,$(1)-$(2),--cfg start_file)

build/runtime/$(1)-$(2)/%.o: lib/runtime/lib/%.mc $(RUNTIME_INPUTS)
	@$$(call runtime-object,$(1)-$(2))

build/lib/mc/$(1)-$(2)/libmcrt.a: $(patsubst %,build/runtime/$(1)-$(2)/%.o,$(call runtime-members,$(1),$(2)))
	@mkdir -p $$(@D) && rm -f $$@ && build/bin/mc-ar rcs $$@ $$^
endef

# The loader is plain ELF that knows MELF's headers.
define runtime-loader
runtime: build/lib/mc/$(1)-melf/loader

build/runtime/$(1)-loader.o: lib/runtime/loader.mc $(RUNTIME_INPUTS)
	@$$(call runtime-object,$(1)-linux,--cfg start_file --cfg os=melf)

build/lib/mc/$(1)-melf/loader: build/runtime/$(1)-loader.o build/runtime/linker.sum
	@mkdir -p $$(@D) && build/bin/mc-ld --no-config -pie --no-dynamic-linker -nostdlib -s -o $$@ $$<
endef

$(foreach arch,$(RUNTIME_ARCHES),$(foreach os,linux melf,$(eval $(call runtime-target,$(arch),$(os)))) $(eval $(call runtime-loader,$(arch))))
