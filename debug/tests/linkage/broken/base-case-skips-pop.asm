; The base case of a recursion returns without undoing its pushes.
        .ORIG x3000
        LD R6, STACK
        ADD R0, R0, #3
        JSR SUM
        HALT
STACK   .FILL xFE00

SUM     ADD R6, R6, #-2         ; fault: `SUM` returns with R6 2 words too low
        STR R7, R6, #1
        STR R0, R6, #0
        ADD R0, R0, #-1
        BRp MORE
        RET
MORE    JSR SUM
        LDR R1, R6, #0
        ADD R0, R0, R1
        LDR R7, R6, #1
        ADD R6, R6, #2
        RET
        .END
