# Checks that need packages too large for CI. Each links with our tools and boots the result under QEMU.
KERNEL_DIR ?= build/linux

.PHONY: check-picolibc check-kernel
check-picolibc: all
	@$(call apt-install,gcc-arm-none-eabi picolibc-arm-none-eabi qemu-system-arm)
	tests/scripts/picolibc.sh build

check-kernel: all
	@$(call apt-install,linux-source bc bison flex gcc libelf-dev lld qemu-system-x86 xz-utils)
	tests/scripts/kernel.sh build $(KERNEL_DIR)
