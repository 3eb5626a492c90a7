; Hofstadter's female and male sequences, F(n) = n - M(F(n - 1)) and M(n) = n - F(M(n - 1)):
; mutual recursion.
        .ORIG x3000
        LD R6, STACK
AGAIN
        LD R0, N
        JSR FEMALE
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
REPEAT  .FILL #40
N       .FILL #100

; R0 = F(R0). Clobbers R1.
FEMALE  ADD R0, R0, #0
        BRp FMORE
        ADD R0, R0, #1
        RET
FMORE   ADD R6, R6, #-1
        STR R7, R6, #0
        ADD R6, R6, #-1
        STR R0, R6, #0
        ADD R0, R0, #-1
        JSR FEMALE
        JSR MALE
        NOT R0, R0
        ADD R0, R0, #1
        LDR R1, R6, #0
        ADD R6, R6, #1
        ADD R0, R1, R0
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET

; R0 = M(R0). Clobbers R1.
MALE    STR R7, R6, #-1
        STR R0, R6, #-2
        ADD R6, R6, #-2
        ADD R0, R0, #0
        BRz MDONE
        ADD R0, R0, #-1
        JSR MALE
        JSR FEMALE
        LDR R1, R6, #0
        NOT R1, R1
        ADD R0, R0, R1
        NOT R0, R0              ; n - f = ~(~n + f)
MDONE   LDR R7, R6, #1
        ADD R6, R6, #2
        RET
        .END
