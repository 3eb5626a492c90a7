; The caller saves R5 across a call that changes it.
        .ORIG x3000
        LD R6, STACK
        JSR WORK
        HALT
STACK   .FILL xFE00

WORK    ADD R6, R6, #-2
        STR R7, R6, #1
        STR R5, R6, #0
        ADD R5, R6, #0
        ADD R6, R6, #-1
        STR R5, R6, #0
        JSR LEAF
        LDR R5, R6, #0
        LDR R7, R5, #1
        ADD R6, R5, #2
        LDR R5, R5, #0
        RET

LEAF    ADD R5, R6, #-1
        STR R0, R5, #0
        RET
        .END
