# A program and a library, built by make.  Try: make run TARGET=arm
TARGET ?= $(shell uname -m)
OUT := build/$(TARGET)

$(OUT)/crc: $(OUT)/main.o $(OUT)/libchecksum.a
	mc-ld -o $@ $< -L$(OUT) -lchecksum

$(OUT)/libchecksum.a: $(OUT)/crc32.o $(OUT)/adler32.o
	mc-ar rcs $@ $^

# -MT writes a .d file beside the object, so that a change to a header rebuilds what includes it.
$(OUT)/%.o: %.mc
	@mkdir -p $(OUT)
	mc-lower --target $(TARGET) -MT $@ -o $(OUT)/$*.ir $<
	mc-as -o $@ $(OUT)/$*.ir
-include $(wildcard $(OUT)/*.d)

.PHONY: run clean
run: $(OUT)/crc
	mc-run $< < Makefile

clean:
	rm -rf build
