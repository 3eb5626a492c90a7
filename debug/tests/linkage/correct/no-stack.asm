; R5 and R6 are ordinary registers: one holds a subroutine's address, the other walks down a table.
        .ORIG x3000
        LD R5, TARGET
        JSRR R5
        HALT
TARGET  .FILL CLEAR

CLEAR   ST R7, SAVE
        LEA R6, LAST
        ADD R5, R6, #0
        STR R0, R6, #0
        ADD R6, R6, #-1
        STR R0, R6, #0
        ADD R6, R6, #-1
        STR R0, R6, #0
        LD R7, SAVE
        RET
SAVE    .BLKW 1
        .FILL 1
        .FILL 2
LAST    .FILL 3
        .END
