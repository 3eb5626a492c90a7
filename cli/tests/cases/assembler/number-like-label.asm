; A number that resembles a label assembles with a warning. Other numeric offsets have none.
; expect warning: no label is named `b00`, so it is a binary offset
; expect warning: `xA` is the number 10, not a label
; expect warning: `B11` is the number 3, not a label
; expect warnings: 3
; expect words: x0E00 xF025 x0402 x4810 x200A x0003 x0000
        .ORIG x3000
        BR b00
        HALT
        BRz 2
        JSR x10
        LD R0, xA
B12     .FILL B11
XS      .FILL x0
        .END
