        .ORIG x3000
        LD R6, STACK
        JSR WORK
        HALT
STACK   .FILL xF000
WORK    STR R7, R6, #1          ; fault: no space was allocated
        STR R1, R6, #0
        LDR R1, R6, #0
        LDR R7, R6, #1
        ADD R6, R6, #2
        RET
