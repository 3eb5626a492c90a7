; Quicksort of 8,000 pseudo-random numbers, new ones each round: branches that cannot be predicted.
        .ORIG x3000
        LD R6, STACK
AGAIN
        LD R1, TABLE
        LD R2, SIZE
        LD R0, SEED
        LD R4, STEP
        LD R5, MASK
FILL    ADD R3, R0, R0          ; seed = 37 * seed + STEP
        ADD R3, R3, R3
        ADD R0, R0, R3
        ADD R3, R3, R3
        ADD R3, R3, R3
        ADD R3, R3, R3
        ADD R0, R0, R3
        ADD R0, R0, R4
        AND R3, R0, R5
        STR R3, R1, #0
        ADD R1, R1, #1
        ADD R2, R2, #-1
        BRp FILL
        ST R0, SEED
        ADD R2, R1, #-1
        LD R1, TABLE
        JSR SORT
        LD R1, TABLE
        LD R2, SIZE
        AND R0, R0, #0
FOLD    ADD R3, R0, R0          ; R0 = 3 * R0 + element, which depends on the order
        ADD R0, R0, R3
        LDR R3, R1, #0
        ADD R0, R0, R3
        ADD R1, R1, #1
        ADD R2, R2, #-1
        BRp FOLD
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
REPEAT  .FILL #900
TABLE   .FILL x4000
SIZE    .FILL #8000
SEED    .FILL #1
STEP    .FILL #12345
MASK    .FILL x7FFF

; Sorts the words from address R1 to address R2 with the last as pivot. Clobbers R0 to R5.
SORT    NOT R0, R1
        ADD R0, R0, R2          ; the number of words before the last, less one
        BRzp SPLIT
        RET
SPLIT   ADD R6, R6, #-4
        STR R7, R6, #3
        STR R2, R6, #2
        STR R1, R6, #1
        LDR R5, R2, #0
        NOT R5, R5
        ADD R5, R5, #1          ; minus the pivot
        ADD R3, R1, #0          ; destination of the next small element
SCAN    LDR R4, R1, #0
        ADD R7, R4, R5
        BRzp LARGE
        LDR R7, R3, #0
        STR R4, R3, #0
        STR R7, R1, #0
        ADD R3, R3, #1
LARGE   ADD R1, R1, #1
        ADD R0, R0, #-1
        BRzp SCAN
        LDR R4, R2, #0
        LDR R7, R3, #0
        STR R4, R3, #0
        STR R7, R2, #0
        STR R3, R6, #0
        LDR R1, R6, #1
        ADD R2, R3, #-1
        JSR SORT
        LDR R1, R6, #0
        ADD R1, R1, #1
        LDR R2, R6, #2
        JSR SORT
        LDR R7, R6, #3
        ADD R6, R6, #4
        RET
        .END
