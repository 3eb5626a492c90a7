; A leaf allocates a local and never frees it.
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

INNER   ADD R6, R6, #-1         ; fault: `INNER` returns with R6 1 word too low
        STR R0, R6, #0
        LDR R1, R6, #0
        ADD R0, R0, R1
        RET
        .END
