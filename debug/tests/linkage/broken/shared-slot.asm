; Two subroutines save R7 in the same word.
        .ORIG x3000
        JSR OUTER
        HALT

OUTER   ST R7, SAVE
        JSR INNER
        LD R7, SAVE
        RET

INNER   ST R7, SAVE             ; fault: saved return address
        LD R7, SAVE
        RET
SAVE    .BLKW 1
        .END
