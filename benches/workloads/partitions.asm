; Counts the partitions of 60, with textbook activation records.
        .ORIG x3000
        LD R6, STACK
AGAIN   LD R0, N
        ADD R6, R6, #-2
        STR R0, R6, #1
        STR R0, R6, #0
        JSR WAYS
        LDR R0, R6, #0
        ADD R6, R6, #3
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
REPEAT  .FILL #4
N       .FILL #60

; ways(n, k), with parts of at most k: ways(n - k, k) + ways(n, k - 1).
WAYS    ADD R6, R6, #-4
        STR R7, R6, #2
        STR R5, R6, #1
        ADD R5, R6, #0
        AND R0, R0, #0
        LDR R1, R5, #4          ; n
        BRn LEAVE
        BRp SOME
        ADD R0, R0, #1
        BR LEAVE
SOME    LDR R2, R5, #5          ; k
        BRz LEAVE
        ADD R6, R6, #-1
        STR R2, R6, #0
        NOT R2, R2
        ADD R2, R2, #1
        ADD R1, R1, R2
        ADD R6, R6, #-1
        STR R1, R6, #0
        JSR WAYS
        LDR R0, R6, #0
        ADD R6, R6, #3
        STR R0, R5, #0
        LDR R2, R5, #5
        ADD R2, R2, #-1
        ADD R6, R6, #-1
        STR R2, R6, #0
        LDR R1, R5, #4
        ADD R6, R6, #-1
        STR R1, R6, #0
        JSR WAYS
        LDR R0, R6, #0
        ADD R6, R6, #3
        LDR R1, R5, #0
        ADD R0, R0, R1
LEAVE   STR R0, R5, #3
        ADD R6, R5, #3
        LDR R7, R5, #2
        LDR R5, R5, #1
        RET
        .END
