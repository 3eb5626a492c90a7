; R7 is restored from another register's word.
        .ORIG x3000
        JSR WORK
        HALT

WORK    ST R7, SAVE7
        ST R1, SAVE1
        LD R1, SAVE1
        LD R7, SAVE1            ; fault: was saved at
        RET
SAVE7   .BLKW 1
SAVE1   .BLKW 1
        .END
