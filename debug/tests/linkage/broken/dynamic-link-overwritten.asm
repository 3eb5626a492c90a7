; A local is stored at the wrong side of R5.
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
        ADD R0, R0, #9
        STR R0, R5, #1          ; fault: saved R5
        LDR R5, R6, #0
        LDR R7, R6, #1
        ADD R6, R6, #2
        RET
        .END
