; A callee pushes a word that is never popped or used.
        .ORIG x3000
        LD R6, STACK
        JSR OUTER
        HALT
STACK   .FILL x4000

OUTER   STR R7, R6, #-1
        ADD R6, R6, #-1
        JSR INNER
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET

INNER   ADD R6, R6, #-1         ; fault: `INNER` returns with R6 1 word too low
        STR R1, R6, #0
        ADD R1, R1, #5
        RET
        .END
