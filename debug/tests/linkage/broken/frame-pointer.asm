; A textbook frame is torn down without restoring R5.
        .ORIG x3000
        LD R6, STACK
        JSR WORK
        ADD R6, R6, #1
        HALT
STACK   .FILL xFE00

WORK    ADD R6, R6, #-3
        STR R7, R6, #1
        STR R5, R6, #0
        ADD R5, R6, #-1         ; fault: R5
        STR R0, R5, #3
        ADD R6, R5, #2
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET
        .END
