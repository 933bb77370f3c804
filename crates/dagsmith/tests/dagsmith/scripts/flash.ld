/* In the manner of a chip vendor's IDE. */
ENTRY(reset)
_estack = ORIGIN(RAM) + LENGTH(RAM);
_Min_Heap_Size = 0x200; _Min_Stack_Size = 1K;

MEMORY
{
  FAST  (xrw) : ORIGIN = 0x300000, LENGTH = 4K
  RAM   (xrw) : ORIGIN = 0x200000, LENGTH = 20K
  FLASH (rx)  : ORIGIN = 0x8000,   LENGTH = 64K
}

SECTIONS
{
  .isr_vector : { . = ALIGN(4); KEEP(*(.isr_vector)) . = ALIGN(64); } >FLASH
  .text : { *(.text) *(.text*) *(.eh_frame) KEEP (*(.init)) . = ALIGN(4); _etext = .; } >FLASH
  .rodata : { *(.rodata*) *(.srodata*) . = ALIGN(4); } >FLASH
  .ARM.extab : { *(.ARM.extab* .gnu.linkonce.armextab.*) } >FLASH
  .init_array :
  {
    PROVIDE_HIDDEN (__init_array_start = .);
    KEEP (*(SORT(.init_array.*)))
    KEEP (*(.init_array*))
    PROVIDE_HIDDEN (__init_array_end = .);
  } >FLASH
  _sidata = LOADADDR(.data);
  .data : { . = ALIGN(4); _sdata = .; *(.data*) *(.sdata*) *(.ramfunc) . = ALIGN(4); _edata = .; } >RAM AT> FLASH
  .fast : { _sfast = .; *(.fast*) } >FAST AT> FLASH
  . = ALIGN(4);
  .bss : { _sbss = .; __bss_start__ = _sbss; *(.bss*) *(.sbss*) *(COMMON) . = ALIGN(4); _ebss = .; } >RAM
  .noinit (NOLOAD) : { *(.noinit) } >RAM
  ._user_heap_stack : { . = ALIGN(8); PROVIDE ( end = . ); . = . + _Min_Heap_Size; . += _Min_Stack_Size; _free = .; } >RAM
  /DISCARD/ : { libc.a ( * ) libm.a ( * ) }
  .ARM.attributes 0 : { *(.ARM.attributes) }
}
