; Success is a return past the next instruction, which is a call or a trap.
        .ORIG x3000
AGAIN   JSR TRY
        JSR FAILED
        JSR SKIP
        HALT
        HALT

TRY     ADD R0, R0, #0
        BRz LEAVE
        ADD R7, R7, #1
LEAVE   RET

FAILED  ADD R0, R0, #1
        BR AGAIN

SKIP    ST R7, SAVE
        LD R1, SAVE
        ADD R1, R1, #1
        ST R1, SAVE
        LD R7, SAVE
        RET
SAVE    .BLKW 1
        .END
