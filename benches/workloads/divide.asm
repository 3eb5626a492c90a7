; Divides each number from 20,000 to 29,999 by repeated subtraction, about 1,000 iterations each,
; with the test at the top of the loop.
        .ORIG x3000
AGAIN
        AND R5, R5, #0
        LD R4, COUNT
EACH    LD R0, BASE
        ADD R0, R0, R4
        AND R1, R4, #7
        ADD R1, R1, #11
        ADD R1, R1, #11         ; a divisor from 22 to 29
        JSR DIVIDE
        ADD R5, R5, R2
        ADD R5, R5, R0
        ADD R4, R4, #-1
        BRp EACH
        ADD R0, R5, #0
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
REPEAT  .FILL #40
COUNT   .FILL #10000
BASE    .FILL #19999

; R2 = R0 / R1 and R0 = R0 % R1. Clobbers R3.
DIVIDE  AND R2, R2, #0
        NOT R3, R1
        ADD R3, R3, #1
LOOP    ADD R0, R0, R3
        BRn DONE
        ADD R2, R2, #1
        BRnzp LOOP
DONE    ADD R0, R0, R1
        RET
        .END
