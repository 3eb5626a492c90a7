; A store overwrites the saved R7, since R6 was not moved first.
        .ORIG x3000
        LD R6, STACK
        JSR WORK
        HALT
STACK   .FILL xFE00

WORK    ADD R6, R6, #-1
        STR R7, R6, #0
        STR R1, R6, #0          ; fault: saved return address
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET
        .END
