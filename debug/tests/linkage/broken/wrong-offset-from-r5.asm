        .ORIG x3000
        LD R6, STACK
        JSR WORK
        ADD R6, R6, #1
        HALT
STACK   .FILL xF000
WORK    ADD R6, R6, #-3
        STR R7, R6, #1
        STR R5, R6, #0
        ADD R5, R6, #-1
        ADD R6, R6, #-2
        ADD R6, R5, #0          ; fault: to the wrong address
        LDR R5, R6, #0
        LDR R7, R6, #1
        ADD R6, R6, #2
        RET
