; R0 = 4 + 3 + 2 + 1, on a stack that grows upward.
        .ORIG x3000
        LEA R6, STACK
        ADD R0, R0, #4
        JSR SUM
        HALT
SUM     STR R7, R6, #0
        STR R1, R6, #1
        ADD R6, R6, #2
        ADD R1, R0, #0
        BRz LEAVE
        ADD R0, R0, #-1
        JSR SUM
        ADD R0, R0, R1
LEAVE   ADD R6, R6, #-2
        LDR R1, R6, #1
        LDR R7, R6, #0
        RET
STACK   .BLKW 10
