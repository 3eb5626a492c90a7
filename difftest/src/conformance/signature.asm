        ST R0, SAVED_R0
        ST R1, SAVED_R1
        ST R2, SAVED_R2
        ST R3, SAVED_R3
        ST R4, SAVED_R4
        ST R5, SAVED_R5
        ST R6, SAVED_R6
        ST R7, SAVED_R7
        BRn IS_NEGATIVE
        BRz IS_ZERO
        LD R0, ONE
        BRnzp SAVE_CODES
IS_ZERO
        LD R0, TWO
        BRnzp SAVE_CODES
IS_NEGATIVE
        LD R0, FOUR
SAVE_CODES
        ST R0, SAVED_CC
        LD R0, OPEN
        OUT
        LD R2, TABLE_ADDRESS
NEXT_WORD
        LD R0, SPACE
        OUT
        LDR R1, R2, #0
        BRz FINISH
        LDR R1, R1, #0
        LD R3, FOUR
NEXT_DIGIT                  ; Shifts four bits from R1 into R0.
        LD R0, ZERO
        LD R4, FOUR
NEXT_BIT
        ADD R0, R0, R0
        ADD R1, R1, #0
        BRzp SHIFT
        ADD R0, R0, #1
SHIFT
        ADD R1, R1, R1
        ADD R4, R4, #-1
        BRp NEXT_BIT
        LD R4, DIGITS_ADDRESS
        ADD R4, R4, R0
        LDR R0, R4, #0
        OUT
        ADD R3, R3, #-1
        BRp NEXT_DIGIT
        ADD R2, R2, #1
        BRnzp NEXT_WORD
FINISH
        LD R0, CLOSE
        OUT
        LD R0, NEWLINE
        OUT
        HALT
SAVED_R0        .FILL #0
SAVED_R1        .FILL #0
SAVED_R2        .FILL #0
SAVED_R3        .FILL #0
SAVED_R4        .FILL #0
SAVED_R5        .FILL #0
SAVED_R6        .FILL #0
SAVED_R7        .FILL #0
SAVED_CC        .FILL #0
ZERO            .FILL #0
ONE             .FILL #1
TWO             .FILL #2
FOUR            .FILL #4
NEWLINE         .FILL x000A
SPACE           .FILL x0020
OPEN            .FILL x005B
CLOSE           .FILL x005D
TABLE_ADDRESS   .FILL TABLE
DIGITS_ADDRESS  .FILL DIGITS
DIGITS          .STRINGZ "0123456789ABCDEF"
TABLE
