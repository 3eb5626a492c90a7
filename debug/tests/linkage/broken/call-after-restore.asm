; R7 is restored, and then overwritten by another call.
        .ORIG x3000
        LD R6, STACK
        JSR OUTER
        HALT
STACK   .FILL xFE00

OUTER   ADD R6, R6, #-1
        STR R7, R6, #0
        JSR INNER
        LDR R7, R6, #0
        ADD R6, R6, #1
        JSR INNER               ; fault: R7
        RET

INNER   RET
        .END
