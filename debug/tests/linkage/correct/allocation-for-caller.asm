; A subroutine allocates stack space, and its caller uses some of it.
        .ORIG x3000
        LD R6, STACK
        JSR ROOM
        STR R0, R6, #1
        HALT
STACK   .FILL x4000

ROOM    ADD R6, R6, #-4
        RET
        .END
