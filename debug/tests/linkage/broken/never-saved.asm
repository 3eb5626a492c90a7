        .ORIG x3000
        LD R6, STACK
        JSR LEAF
        HALT
STACK   .FILL xFE00
LEAF    ADD R6, R6, #-1
        LDR R7, R6, #0          ; fault: was never saved
        ADD R6, R6, #1
        RET
