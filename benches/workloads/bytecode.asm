; A stack machine dispatched through a jump table. Its program steps a linear-feedback shift
; register 10,000 times and adds up the states.
        .ORIG x3000
        LD R6, STACK
AGAIN
        LEA R4, PROGRAM
        JSR EXECUTE
        LD R1, SUM              ; SUM = 3 * SUM + R0
        ADD R0, R0, R1
        ADD R1, R1, R1
        ADD R0, R0, R1
        ST R0, SUM
        LD R1, REPEAT
        ADD R1, R1, #-1
        ST R1, REPEAT
        BRp AGAIN

; Prints R0 as four hex digits and a newline, then halts.
FINISH  ADD R1, R0, #0
        AND R2, R2, #0
        ADD R2, R2, #4
DIGIT   AND R0, R0, #0
        AND R3, R3, #0
        ADD R3, R3, #4
SHIFT   ADD R0, R0, R0
        ADD R1, R1, #0
        BRzp CLEAR
        ADD R0, R0, #1
CLEAR   ADD R1, R1, R1
        ADD R3, R3, #-1
        BRp SHIFT
        LEA R3, DIGITS
        ADD R3, R3, R0
        LDR R0, R3, #0
        OUT
        ADD R2, R2, #-1
        BRp DIGIT
        AND R0, R0, #0
        ADD R0, R0, #10
        OUT
        HALT
DIGITS  .STRINGZ "0123456789ABCDEF"
STACK   .FILL xFD00
SUM     .FILL #0
REPEAT  .FILL #800
; Runs the bytecode at R4, and leaves the top of its stack in R0. Clobbers R1 to R5.
EXECUTE LEA R5, TABLE
NEXT    LDR R1, R4, #0
        ADD R4, R4, #1
        ADD R1, R5, R1
        LDR R1, R1, #0
        JMP R1
TABLE   .FILL STOP
        .FILL CONST
        .FILL LOAD
        .FILL STORE
        .FILL PLUS
        .FILL XOR
        .FILL DUP
        .FILL IFPLUS
        .FILL IFSET

STOP    LDR R0, R6, #0
        ADD R6, R6, #1
        RET
CONST   LDR R0, R4, #0
        ADD R4, R4, #1
        BRnzp RESULT
LOAD    LDR R0, R4, #0
        ADD R4, R4, #1
        LDR R0, R0, #0
RESULT  ADD R6, R6, #-1
        STR R0, R6, #0
        BRnzp NEXT
STORE   LDR R1, R4, #0
        ADD R4, R4, #1
        LDR R0, R6, #0
        ADD R6, R6, #1
        STR R0, R1, #0
        BRnzp NEXT
PLUS    LDR R0, R6, #0
        LDR R1, R6, #1
        ADD R6, R6, #1
        ADD R0, R0, R1
        STR R0, R6, #0
        BRnzp NEXT
XOR     LDR R0, R6, #0
        LDR R1, R6, #1
        ADD R6, R6, #1
        AND R2, R0, R1          ; a ^ b = a + b - 2 * (a & b)
        ADD R2, R2, R2
        NOT R2, R2
        ADD R0, R0, R1
        ADD R0, R0, R2
        ADD R0, R0, #1
        STR R0, R6, #0
        BRnzp NEXT
DUP     LDR R0, R6, #0
        BRnzp RESULT
IFPLUS  ADD R4, R4, #1          ; pops, and jumps unless negative
        ADD R6, R6, #1
        LDR R0, R6, #-1
        BRn NEXT
        BRnzp JUMP
IFSET   ADD R4, R4, #1          ; pops, and jumps unless zero
        ADD R6, R6, #1
        LDR R0, R6, #-1
        BRz NEXT
JUMP    LDR R4, R4, #-1
        BRnzp NEXT

STATE   .FILL #1
TOTAL   .FILL #0
LEFT    .FILL #0
PROGRAM .FILL #1                ; CONST 10000
        .FILL #10000
        .FILL #3                ; STORE LEFT
        .FILL LEFT
STEP    .FILL #2                ; LOAD STATE
        .FILL STATE
        .FILL #6                ; DUP
        .FILL #4                ; PLUS
        .FILL #2                ; LOAD STATE
        .FILL STATE
        .FILL #7                ; IFPLUS KEEP
        .FILL KEEP
        .FILL #1                ; CONST x002D
        .FILL x002D
        .FILL #5                ; XOR
KEEP    .FILL #6                ; DUP
        .FILL #3                ; STORE STATE
        .FILL STATE
        .FILL #2                ; LOAD TOTAL
        .FILL TOTAL
        .FILL #4                ; PLUS
        .FILL #3                ; STORE TOTAL
        .FILL TOTAL
        .FILL #2                ; LOAD LEFT
        .FILL LEFT
        .FILL #1                ; CONST -1
        .FILL #-1
        .FILL #4                ; PLUS
        .FILL #6                ; DUP
        .FILL #3                ; STORE LEFT
        .FILL LEFT
        .FILL #8                ; IFSET STEP
        .FILL STEP
        .FILL #2                ; LOAD TOTAL
        .FILL TOTAL
        .FILL #0                ; STOP
        .END
