; The stack is too small for the recursion.
        .ORIG x3000
        LEA R6, TOP
        ADD R0, R0, #9
        JSR DOWN
        HALT

DOWN    ADD R6, R6, #-1
        STR R7, R6, #0          ; fault: stack grows into data
        ADD R0, R0, #-1
        BRz DONE
        JSR DOWN
DONE    LDR R7, R6, #0
        ADD R6, R6, #1
        RET

LIMIT   .FILL #100
        .BLKW 4
TOP     .FILL 0
        .END
