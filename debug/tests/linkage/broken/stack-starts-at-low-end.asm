; R6 starts at the low end of its block.
        .ORIG x3000
        LEA R6, STACK
        JSR WORK
        HALT

WORK    ADD R6, R6, #-1
        STR R7, R6, #0          ; fault: stack grows into code
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET
STACK   .BLKW 20
        .END
