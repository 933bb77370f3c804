/* In the manner of a soft core's demo: no regions, and a section that the script does not name. */
SECTIONS {
  ENTRY(reset)
  . = 0x1000;
  .text : { a.o(.isr_vector); *(.text*); *(.ramfunc) }
  .rodata ALIGN(0x100) : { *(.rodata* .srodata*) *(.init_array*) _etext = ALIGN(8); }
  .data 0x20000 : AT (_etext) { _sdata = . ; *(.data* .sdata*) }
  .bss : ALIGN(4) { _sbss = .; *(.bss* .sbss* COMMON) *(.noinit) }
  _ebss = .; _edata = _sbss; _sidata = _etext;
  . = ALIGN(16) + 0x1000;
  _estack = .;
}
