; A pointer to code is kept in the word that holds the return address.
        .ORIG x3000
        JSR WORK
        HALT

WORK    ST R7, SAVE
        LEA R1, OTHER
        ST R1, SAVE             ; fault: is overwritten
        LD R7, SAVE
        RET
SAVE    .BLKW 1
OTHER   HALT
        .END
