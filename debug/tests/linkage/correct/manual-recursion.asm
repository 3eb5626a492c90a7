; A recursive call made with LEA and a branch, and a tail call to the subroutine's own entry.
        .ORIG x3000
        LD R6, STACK
        AND R0, R0, #0
        ADD R0, R0, #3
        JSR DOWN
        ADD R0, R0, #3
        JSR LOOP
        HALT
DOWN    ADD R6, R6, #-1
        STR R7, R6, #0
        ADD R0, R0, #-1
        BRz BACK
        LEA R7, BACK
        BR DOWN
BACK    LDR R7, R6, #0
        ADD R6, R6, #1
        RET
LOOP    ADD R6, R6, #-1
        STR R7, R6, #0
        LDR R7, R6, #0
        ADD R6, R6, #1
        ADD R0, R0, #-1
        BRp LOOP
        RET
STACK   .FILL xFE00
        .END
