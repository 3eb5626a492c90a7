; A loop that writes a new immediate into one of its own instructions on every iteration.
        .ORIG x3000
AGAIN
        LD R0, REPEAT
        LD R4, TRIPS
        LD R5, MODEL
LOOP    AND R1, R4, #15
        ADD R1, R1, R5
        ST R1, PATCHED
        ADD R2, R0, R0
        ADD R0, R0, R2
PATCHED ADD R0, R0, #0
        ADD R4, R4, #-1
        BRp LOOP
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
SUM     .FILL #0
REPEAT  .FILL #1000
TRIPS   .FILL #25001
MODEL   ADD R0, R0, #0
        .END
