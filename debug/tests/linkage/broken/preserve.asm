; A register that must be preserved is changed.
; preserve R1
        .ORIG x3000
        JSR WORK
        HALT

WORK    ST R2, SAVE
        ADD R1, R1, #1          ; fault: R1
        ADD R1, R1, R1
        LD R2, SAVE
        RET
SAVE    .BLKW 1
        .END
