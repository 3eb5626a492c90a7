; given options: --pc SUM --set R1=-2 --set data=10,x20 --set x4000=SUM --set DATA+2=b11
; expect R0: 40
; expect DATA: 10 32 3
; expect x4000: x3001
        .ORIG x3000
        .FILL xD000
SUM     LD R0, DATA
        LD R2, DATA+1
        ADD R0, R0, R2
        ADD R0, R0, R1
        HALT
DATA    .BLKW 3
        .END
