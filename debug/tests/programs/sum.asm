; Adds up 4 + 3 + 2 + 1 with the textbook's frames.
        .ORIG x3000
MAIN    LD R6, STACK
        LD R0, N
        ADD R6, R6, #-1
        STR R0, R6, #0
        JSR SUM
        LDR R0, R6, #0
        ADD R6, R6, #2
        ST R0, TOTAL
        LEA R0, TEXT
        PUTS
        HALT
STACK   .FILL xFE00
N       .FILL #4
TOTAL   .BLKW 1
TEXT    .STRINGZ "done\n"

SUM     ADD R6, R6, #-3
        STR R7, R6, #1
        STR R5, R6, #0
        ADD R5, R6, #-1
        LDR R0, R5, #4
        BRz BASE
        ADD R0, R0, #-1
        ADD R6, R6, #-1
        STR R0, R6, #0
AGAIN   JSR SUM
        LDR R0, R6, #0
        ADD R6, R6, #2
        LDR R1, R5, #4
        ADD R0, R0, R1
BASE    STR R0, R5, #3
        LDR R7, R5, #2
        LDR R5, R5, #1
        ADD R6, R6, #2
        RET
        .END
