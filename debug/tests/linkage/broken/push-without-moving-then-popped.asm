        .ORIG x3000
        LD R6, STACK
        JSR WORK
        HALT
STACK   .FILL xF000
WORK    ADD R6, R6, #-1
        STR R7, R6, #0
        STR R1, R6, #0          ; fault: saved return address
        LDR R1, R6, #0
        ADD R6, R6, #1
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET
