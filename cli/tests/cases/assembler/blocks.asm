; Several blocks, with and without .END, share their labels.
; expect x3000: x2001 xF025 x4000 0
; expect x4000: 0 0 7 7 x5000
; expect x5000: x3000
; expect warning: text after `.END` is ignored
; expect warnings: 1
START   .ORIG x3000
        LD R0, P
        HALT
P       .FILL DATA
        .END
Written for week 3, it's the "easy one
        .FILL 9
        .ORIG x4000
DATA    .BLKW 2
        .BLKW 0
        .BLKW 2 7
        .FILL LAST
        .ORIG x5000
LAST    .FILL START
