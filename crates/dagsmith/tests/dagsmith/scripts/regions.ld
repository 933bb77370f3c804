/* In the manner of an SDK, with aliases, segments, and a stack that only has an address. */
OUTPUT_FORMAT("elf32-littleriscv", "elf32-littleriscv", "elf32-littleriscv")
OUTPUT_ARCH( "riscv" )
ENTRY( reset )
MEMORY { flash (rxai!w) : org = 0x10000, len = 0x8000  ram (wxa!ri) : org = 0x400000, len = 16K }
REGION_ALIAS("REGION_DATA", ram);
PHDRS { flash PT_LOAD; ram_init PT_LOAD FLAGS(6); ram PT_NULL; }

SECTIONS
{
  __stack_size = DEFINED(__stack_size) ? __stack_size : 2K;
  .head ORIGIN(flash) : { KEEP(*(.isr_vector)) LONG(_edata - _sdata) SHORT(0x1234) FILL(0xdeadbeef) . = 0x41; BYTE(7) } >flash :flash
  .text : SUBALIGN(8) { *(SORT_BY_NAME(.text.*)) *(EXCLUDE_FILE(*crtend.o) .text) } >flash AT>flash :flash =0x13
  .rodata : ALIGN(32) { *(SORT_BY_ALIGNMENT(.*rodata*)) } >flash
  .init_array : { KEEP (*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*))) KEEP(*(.init_array)) } >flash
  .lalign : { . = ALIGN(16); _sidata = .; } >flash
  .data : AT(_sidata) ALIGN(16) { _sdata = .; *(.ramfunc .*data*) SORT(CONSTRUCTORS) } >REGION_DATA :ram_init
  .fast : { *(.fast) . = ALIGN(4); } >ram
  _edata = .;
  .bss (NOLOAD) : { _sbss = ABSOLUTE(.); *(.*bss*) *(COMMON) _ebss = (. + 3) & ~3; } >ram :ram
  .noinit (NOLOAD) : { *(.noinit) } >ram
  .stack_dummy (COPY) : { . += 0x100; } >ram
  .stack ORIGIN(ram) + LENGTH(ram) - __stack_size : { . = __stack_size; PROVIDE( _estack = . ); } >ram
  _limit = _estack - SIZEOF(.stack_dummy);
  _image_end = LOADADDR(.fast) + SIZEOF(.fast);
  ASSERT(_limit >= _ebss, "the stack has no room")
  .debug_info 0 : { *(.debug_info) }
}
