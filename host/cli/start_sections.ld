/* Puts what every start touches on few pages, since each costs as much as some thousands of instructions. */
SECTIONS {
  /* The kernel maps code 64 KiB at a time. */
  .init : ALIGN(0x10000) { KEEP(*(SORT_NONE(.init))) }
  .plt : { *(.plt) }
} INSERT BEFORE .text;

SECTIONS {
  /* One page table then serves the data and the start of the heap. */
  .fini_array : ALIGN(0x80000) { KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) .fini_array)) }
} INSERT AFTER .fini;

SECTIONS {
  /* See late_crc64.cpp. */
  .late_init_array : {
    fuelsh_late_start = .;
    KEEP(*crc64_fast.o(.init_array))
    fuelsh_late_end = .;
  }
} INSERT BEFORE .init_array;

SECTIONS {
  .data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) }
} INSERT AFTER .got;

/* The kernel copies the last page of the data in any case. */
SECTIONS {
  .data.libraries : { */libbz2.a:*(.data) */libpcre2-8.a:*(.data) }
  .got.plt : ALIGN(0x1000) { *(.got.plt) }
} INSERT BEFORE .data;

/* Their alignment would keep the small variables off the last page of the data. */
SECTIONS {
  .bss.region : { *(.bss._Z*first_cell) *(.bss._ZN6fuelsh4heap*regionE) }
} INSERT AFTER .bss;
