; A callee leaves R6 one too low, which would break its caller's return.
        .ORIG x3000
        LD R6, STACK
        JSR OUTER
        HALT
STACK   .FILL xFE00

OUTER   ADD R6, R6, #-1
        STR R7, R6, #0
        JSR INNER
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET

INNER   ADD R6, R6, #-2
        STR R1, R6, #1
        STR R2, R6, #0
        LDR R2, R6, #0
        LDR R1, R6, #1
        ADD R6, R6, #1          ; fault: `INNER` returns with R6 1 word too low
        RET
        .END
