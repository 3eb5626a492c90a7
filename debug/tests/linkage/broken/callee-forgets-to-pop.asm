; A subroutine restores R7 but not R6, with no other effect.
        .ORIG x3000
        LD R6, STACK
        JSR WORK
        HALT
STACK   .FILL xFE00

WORK    ADD R6, R6, #-1         ; fault: `WORK` returns with R6 1 word too low
        STR R7, R6, #0
        LDR R7, R6, #0
        RET
        .END
