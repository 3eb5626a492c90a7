; On the second iteration, R7 is loaded with the address after the next call.
        .ORIG x3000
AGAIN   JSR FIRST
        JSR SECOND
        ADD R0, R0, #1
        BR AGAIN

FIRST   ADD R0, R0, #0
        BRz LEAVE
        LD R7, SAVE             ; fault: this overwrites R7
LEAVE   RET

SECOND  ST R7, SAVE
        RET
SAVE    .BLKW 1
        .END
