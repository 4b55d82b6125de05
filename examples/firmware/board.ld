/* A small Cortex-M part. The addresses suit QEMU's microbit (Cortex-M0) and mps2-an385 (Cortex-M3). */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  RAM (rwx)  : ORIGIN = 0x20000000, LENGTH = 16K
}

ENTRY(reset)

SECTIONS {
  .text : {
    KEEP(*(.vectors)) /* nothing refers to the table, so --gc-sections would drop it */
    *(.text .text.*)
    *(.rodata .rodata.*)
  } > FLASH

  .ARM.exidx : { *(.ARM.exidx*) } > FLASH

  /* This runs in RAM and is stored in flash. reset() copies it over, a word at a time. */
  .data : ALIGN(4) {
    data_start = .;
    *(.ramfunc .data .data.*)
    . = ALIGN(4);
    data_end = .;
  } > RAM AT> FLASH
  data_image = LOADADDR(.data);

  .bss (NOLOAD) : ALIGN(4) {
    bss_start = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(4);
    bss_end = .;
  } > RAM

  /* Reserving the stack makes the link fail if it has no room. */
  .stack (NOLOAD) : ALIGN(8) { . += 2K; stack_top = .; } > RAM
}
