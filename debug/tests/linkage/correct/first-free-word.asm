; R6 points at the first free word, and the callee pops its argument.
        .ORIG x3000
        LD R6, STACK
        STR R0, R6, #0
        ADD R6, R6, #-1
        JSR WORK
        HALT
STACK   .FILL xFDFF
WORK    STR R7, R6, #0
        ADD R6, R6, #-1
        LDR R0, R6, #2
        ADD R6, R6, #2
        LDR R7, R6, #-1
        RET
