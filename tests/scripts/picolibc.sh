#!/bin/sh
# picolibc.sh ROOT: links firmware against picolibc, with its own script, and runs it on Cortex-M0 and M3 boards.
set -eu
root=$(realpath "$1") here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

# run CPU BOARD [OPTION]
run() {
	arm-none-eabi-gcc -B "$root/libexec/mc" --specs=picolibc.specs --oslib=semihost --crt0=semihost -mcpu="$1" \
		-Wl,--defsym=__flash=0 ${3:+"$3"} -Wl,--output-binary=ours.bin -o firmware "$here/testdata/picolibc.c"
	grep -q mc-ld firmware
	arm-none-eabi-objcopy -O binary firmware objcopy.bin
	cmp ours.bin objcopy.bin
	for image in firmware ours.bin; do
		timeout 60 qemu-system-arm -M "$2" -display none -nic none -semihosting -kernel $image >output 2>&1
		grep -x 'data 42, thread-local 3, heap ok, 1.50' output
	done
}
run cortex-m3 mps2-an385
run cortex-m0 microbit -Wl,--defsym=__ram_size=16K
