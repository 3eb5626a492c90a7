; A textbook frame leaves a result slot that nothing wrote.
        .ORIG x3000
        LD R6, STACK
        JSR WORK
        HALT
STACK   .FILL xFE00

WORK    ADD R6, R6, #-3
        STR R7, R6, #1
        STR R5, R6, #0
        ADD R5, R6, #-1
        LDR R5, R6, #0
        LDR R7, R6, #1
        ADD R6, R6, #2
        RET
        .END
