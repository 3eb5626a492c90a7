; Registers are popped in the order in which they were pushed.
        .ORIG x3000
        LD R6, STACK
        JSR WORK
        HALT
STACK   .FILL xFE00

WORK    ADD R6, R6, #-2
        STR R7, R6, #1
        STR R1, R6, #0
        LDR R7, R6, #0          ; fault: was saved at
        LDR R1, R6, #1
        ADD R6, R6, #2
        RET
        .END
