/* Unwind tables would be a tenth of the library, and no exception passes through it. */
SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT BEFORE .text;
