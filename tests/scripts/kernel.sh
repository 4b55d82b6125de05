#!/bin/sh
# kernel.sh ROOT DIR: builds a small x86-64 Linux from Debian's source with ld.mc and mc-ar, boots it to its first
# program, and times its final link beside lld's. DIR is kept, so a second run only links again.
set -eu
root=$(realpath "$1") here=$(dirname "$(realpath "$0")")
PATH=$root/bin:$PATH

if [ ! -e "$2/Makefile" ]; then
	mkdir -p "$2"
	tar -C "$2" --strip-components=1 -xf "$(ls /usr/src/linux-source-*.tar.xz | sort -V | tail -n 1)"
fi
cd "$2"
kmake() { env -u MAKEFLAGS make -j"$(nproc)" LD=ld.mc AR=mc-ar "$@"; }
if [ ! -e .config ]; then
	kmake -s tinyconfig
	cat "$here/testdata/linux.config" >>.config
	kmake -s olddefconfig
fi
rm -f vmlinux vmlinux.a vmlinux.o arch/x86/entry/vdso/*.dbg arch/x86/realmode/rm/realmode.elf arch/x86/boot/setup.elf
kmake V=1 bzImage >build.log 2>&1 || { tail -n 20 build.log; exit 1; }

mkdir -p boot-test
gcc -B "$root/libexec/mc" -static -o boot-test/init "$here/testdata/init.c"
printf 'dir /dev 755 0 0\nnod /dev/console 600 0 0 c 5 1\nfile /init boot-test/init 755 0 0\n' |
	usr/gen_init_cpio - >boot-test/initramfs
timeout 120 qemu-system-x86_64 -display none -nic none -no-reboot -serial file:boot-test/console \
	-kernel arch/x86/boot/bzImage -initrd boot-test/initramfs -append 'console=ttyS0 panic=-1'
grep 'Linux version.*mc-ld' boot-test/console
grep 'init is running, and the vDSO works' boot-test/console

arguments=$(sed -n 's|^+ ld\.mc \(.*\) -o vmlinux |\1 -o boot-test/vmlinux |p' build.log)
for linker in ld.mc ld.lld; do
	start=$(date +%s%N)
	for _ in $(seq 20); do
		# shellcheck disable=SC2046 # the arguments are words without spaces
		$linker $(echo "$arguments" | sed 's/--no-warn-rwx-segments//') 2>boot-test/messages
	done
	echo "final link with $linker: $((($(date +%s%N) - start) / 20000)) microseconds"
done
