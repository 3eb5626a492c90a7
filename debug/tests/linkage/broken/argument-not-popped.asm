; The caller leaves its argument on the stack.
        .ORIG x3000
        LD R6, STACK
        JSR OUTER
        HALT
STACK   .FILL xFE00

OUTER   ADD R6, R6, #-1
        STR R7, R6, #0
        ADD R6, R6, #-1         ; fault: R6
        STR R0, R6, #0
        JSR INNER
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET

INNER   LDR R0, R6, #0
        RET
        .END
