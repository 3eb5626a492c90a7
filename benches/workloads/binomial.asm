; C(24, 12) by Pascal's rule, with arguments and result in registers and a leaf with no frame.
        .ORIG x3000
        LD R6, STACK
AGAIN
        LD R1, N
        LD R2, K
        JSR CHOOSE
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
REPEAT  .FILL #20
N       .FILL #24
K       .FILL #12

; R0 = C(R1, R2). Clobbers R1 to R3.
CHOOSE  ADD R2, R2, #0
        BRz EDGE
        NOT R3, R2
        ADD R3, R3, R1          ; n - k - 1
        BRzp INSIDE
EDGE    AND R0, R0, #0
        ADD R0, R0, #1
        RET
INSIDE  ADD R6, R6, #-3
        STR R7, R6, #2
        ADD R1, R1, #-1
        STR R1, R6, #1
        STR R2, R6, #0
        JSR CHOOSE
        LDR R1, R6, #1
        LDR R2, R6, #0
        STR R0, R6, #0
        ADD R2, R2, #-1
        JSR CHOOSE
        LDR R3, R6, #0
        ADD R0, R0, R3
        LDR R7, R6, #2
        ADD R6, R6, #3
        RET
        .END
