; A leaf counts in R5, which its caller uses as a frame pointer.
        .ORIG x3000
        LD R6, STACK
        JSR WORK
        ADD R6, R6, #1
        HALT
STACK   .FILL xFE00

WORK    ADD R6, R6, #-3
        STR R7, R6, #1
        STR R5, R6, #0
        ADD R5, R6, #-1
        JSR LEAF
        STR R0, R5, #3
        ADD R6, R5, #1
        LDR R5, R6, #0
        LDR R7, R6, #1
        ADD R6, R6, #2
        RET

LEAF    AND R5, R5, #0          ; fault: R5
        ADD R0, R5, #7
        RET
        .END
