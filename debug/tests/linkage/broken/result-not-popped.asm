; The caller reads a result from the stack, and leaves it there.
        .ORIG x3000
        LD R6, STACK
        JSR OUTER
        HALT
STACK   .FILL x4000

OUTER   STR R7, R6, #-1
        ADD R6, R6, #-1
        JSR SEVEN               ; fault: never popped
        LDR R2, R6, #0
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET

SEVEN   ADD R0, R0, #7
        ADD R6, R6, #-1
        STR R0, R6, #0
        RET
        .END
