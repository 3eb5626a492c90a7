; Results are left on the stack, and a callee pops its own arguments.
        .ORIG x3000
        LD R6, STACK
        JSR OUTER
        HALT
STACK   .FILL xFE00

OUTER   ADD R6, R6, #-1
        STR R7, R6, #0
        JSR SEVEN
        JSR SEVEN
        JSR PLUS
        LDR R0, R6, #0
        ADD R6, R6, #1
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET

SEVEN   ADD R6, R6, #-2
        STR R7, R6, #0
        AND R0, R0, #0
        ADD R0, R0, #7
        STR R0, R6, #1
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET

PLUS    ADD R6, R6, #-1
        STR R7, R6, #0
        LDR R0, R6, #1
        LDR R1, R6, #2
        ADD R0, R0, R1
        STR R0, R6, #2
        LDR R7, R6, #0
        ADD R6, R6, #2
        RET
        .END
