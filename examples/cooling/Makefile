# A MELF MODEL with fixed memory, which takes its physics from a shared library.  Try: make run ARCH=aarch64 STEPS=3
ARCH ?= $(shell uname -m)
STEPS ?= 100
OUT := build/$(ARCH)

$(OUT)/cup: $(OUT)/cup.o $(OUT)/libheat.so
	mc-ld --dynamic --stack-size=16K --no-heap -o $@ $< -L$(OUT) -lheat

$(OUT)/libheat.so: $(OUT)/heat.o
	mc-ld --shared --soname=libheat.so -o $@ $<

$(OUT)/%.o: %.mc body.mc
	@mkdir -p $(OUT)
	mc-lower --target $(ARCH)-melf -o $(OUT)/$*.ir $<
	mc-as -o $@ $(OUT)/$*.ir

.PHONY: run clean
run: $(OUT)/cup
	mc-run -L $(OUT) --steps $(STEPS) $<

clean:
	rm -rf build
