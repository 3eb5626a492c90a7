; A subroutine allocates a word that is never written or popped.
        .ORIG x3000
        LD R6, STACK
        ADD R6, R6, #-1
        STR R0, R6, #0
        JSR WORK
        HALT
STACK   .FILL x4000

WORK    ADD R6, R6, #-1         ; fault: `WORK` returns with R6 1 word too low
        LDR R0, R6, #1
        RET
        .END
