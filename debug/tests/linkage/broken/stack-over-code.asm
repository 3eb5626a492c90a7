; A recursion has no base case.
        .ORIG x3000
        LD R6, STACK
        JSR DOWN
        HALT
STACK   .FILL xFE00

DOWN    ADD R6, R6, #-1
        STR R7, R6, #0          ; fault: stack grows into
        JSR DOWN
        .END
