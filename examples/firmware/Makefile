# make run, or for a Cortex-M0: make clean run CPU=cortex-m0 BOARD=microbit
CPU = cortex-m3
BOARD = mps2-an385

CC = clang --target=arm-none-eabi
CFLAGS = -mcpu=$(CPU) -mthumb -Os -ffreestanding -ffunction-sections -fdata-sections

# One link writes the ELF file for the debugger, the images for the programmer, and the map.
firmware.elf: start.o main.o board.ld
	mc-ld -T board.ld --gc-sections --print-memory-usage -Map firmware.map \
		--output-binary firmware.bin --output-ihex firmware.hex -o $@ start.o main.o

start.o main.o: board.h

run: firmware.elf
	qemu-system-arm -M $(BOARD) -display none -nic none -semihosting -kernel firmware.bin

clean:
	rm -f *.o firmware.*

.PHONY: run clean
