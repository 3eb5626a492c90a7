; R6 is never set.
        .ORIG x3000
        JSR WORK
        HALT

WORK    ADD R6, R6, #-1
        STR R7, R6, #0          ; fault: device registers
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET
        .END
