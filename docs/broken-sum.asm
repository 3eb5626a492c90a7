; Should find that 1 + 4 + 9 + 16 is 30, but has a bug. docs/debugging.md finds it.
        .ORIG x3000
MAIN    LD R6, STACK
        LD R0, N
        JSR SUM
        LD R1, MINUS
        ADD R1, R0, R1
        LEA R0, RIGHT
        ADD R1, R1, #0
        BRz SAY
        LEA R0, WRONG
SAY     PUTS
        HALT
STACK   .FILL xFE00
N       .FILL #4
MINUS   .FILL #-30
RIGHT   .STRINGZ "right\n"
WRONG   .STRINGZ "wrong\n"

; R0 = the sum of the squares from 1 to R0
SUM     ADD R6, R6, #-2
        STR R7, R6, #1
        STR R0, R6, #0
        ADD R1, R0, #-1
        BRz BASE
        ADD R0, R0, #-1
        JSR SUM
        LDR R1, R6, #0
        JSR SQUARE
        LDR R7, R6, #1
        ADD R6, R6, #2
BASE    RET

; R0 = R0 + R1 * R1
SQUARE  ADD R2, R1, #0
AGAIN   ADD R0, R0, R1
        ADD R2, R2, #-1
        BRp AGAIN
        RET
        .END
