; Subroutines that read an argument placed after the call, and return past it.
        .ORIG x3000
        LD R6, STACK
AGAIN
        LD R0, REPEAT
        LD R4, TRIPS
LOOP    JSR PLUS
        .FILL #1234
        JSR SCALE
        .FILL #77
        JSR TALLY
        .FILL FIRST
        JSR SCALE
        .FILL #-501
        JSR TALLY
        .FILL SECOND
        ADD R4, R4, #-1
        BRp LOOP
        LD R1, FIRST
        ADD R0, R0, R1
        LD R1, SECOND
        ADD R0, R0, R1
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
REPEAT  .FILL #1000
TRIPS   .FILL #25002
FIRST   .FILL #0
SECOND  .FILL #0

; R0 = R0 + the argument. Clobbers R1.
PLUS    LDR R1, R7, #0
        ADD R0, R0, R1
        ADD R7, R7, #1
        RET

; R0 = 3 * (R0 + R4 + 5) + the argument. Clobbers R1.
SCALE   ADD R6, R6, #-1
        STR R7, R6, #0
        ADD R0, R0, R4
        JSR PLUS
        .FILL #5
        LDR R7, R6, #0
        ADD R6, R6, #1
        ADD R1, R0, R0
        ADD R0, R0, R1
        LDR R1, R7, #0
        ADD R0, R0, R1
        ADD R7, R7, #1
        RET

; Adds R0 to the word that the argument points at. Clobbers R1 to R3.
TALLY   LDR R1, R7, #0
        LDR R2, R1, #0
        ADD R2, R2, R0
        STR R2, R1, #0
        ADD R3, R7, #1
        JMP R3
        .END
