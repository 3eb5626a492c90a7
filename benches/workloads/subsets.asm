; Counts the subsets of a table that sum to a target, by backtracking with callee-saved registers.
        .ORIG x3000
        LD R6, STACK
AGAIN   LEA R1, WEIGHTS
        LD R2, TARGET
        JSR COUNT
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
TARGET  .FILL #320
WEIGHTS .FILL #31
        .FILL #7
        .FILL #58
        .FILL #19
        .FILL #44
        .FILL #3
        .FILL #27
        .FILL #62
        .FILL #15
        .FILL #38
        .FILL #9
        .FILL #51
        .FILL #23
        .FILL #12
        .FILL #47
        .FILL #5
        .FILL #35
        .FILL #56
        .FILL #17
        .FILL #41
        .FILL #29
        .FILL #11
        .FILL #0

; R0 = the number of subsets of the weights from R1 on that sum to R2. Preserves the other registers.
COUNT   ADD R6, R6, #-1
        STR R7, R6, #0
        ADD R6, R6, #-1
        STR R1, R6, #0
        ADD R6, R6, #-1
        STR R2, R6, #0
        ADD R6, R6, #-1
        STR R3, R6, #0
        ADD R6, R6, #-1
        STR R4, R6, #0
        AND R0, R0, #0
        ADD R2, R2, #0
        BRn LEAVE
        BRz FOUND
        LDR R3, R1, #0
        BRz LEAVE
        ADD R1, R1, #1
        JSR COUNT               ; without this weight
        ADD R4, R0, #0
        NOT R3, R3
        ADD R3, R3, #1
        ADD R2, R2, R3
        JSR COUNT               ; with it
        ADD R0, R0, R4
        BR LEAVE
FOUND   ADD R0, R0, #1
LEAVE   LDR R4, R6, #0
        ADD R6, R6, #1
        LDR R3, R6, #0
        ADD R6, R6, #1
        LDR R2, R6, #0
        ADD R6, R6, #1
        LDR R1, R6, #0
        ADD R6, R6, #1
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET
        .END
