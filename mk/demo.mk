# make demo takes examples/library through the whole chain, one tool at a time. TARGET chooses the architecture.

.PHONY: demo
demo: all
	@rm -rf build/demo && mkdir -p build/demo && cp examples/library/*.mc build/demo
	@cd build/demo && PATH="$(CURDIR)/build/bin:$$PATH" && show() { printf '$$ %s\n' "$$1" && sh -c "$$1"; } && \
	for name in main crc32 adler32; do show "mc-lower --target $(TARGET) $$name.mc | mc-as -o $$name.o" || exit 1; done && \
	show 'mc-ar rcs libchecksum.a crc32.o adler32.o' && \
	show 'mc-ld -o crc main.o -L. -lchecksum' && \
	show 'printf 123456789 | mc-run ./crc' && \
	show 'mc-readelf -h crc'
