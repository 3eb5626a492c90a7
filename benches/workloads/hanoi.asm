; Towers of Hanoi with 20 discs, with callee-saved registers and PUSH and POP subroutines.
        .ORIG x3000
        LD R6, STACK
AGAIN
        LD R1, DISCS
        AND R2, R2, #0
        ADD R3, R2, #1
        ADD R4, R2, #2
        LD R5, REPEAT
        JSR HANOI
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
STACK   .FILL xFD00
SUM     .FILL #0
REPEAT  .FILL #25
DISCS   .FILL #20

; Moves R1 discs from peg R2 to peg R3 via R4, and folds each move into R5. Preserves R1 to R4.
HANOI   ADD R0, R7, #0
        JSR PUSH
        ADD R0, R1, #0
        JSR PUSH
        ADD R0, R2, #0
        JSR PUSH
        ADD R0, R3, #0
        JSR PUSH
        ADD R0, R4, #0
        JSR PUSH
        ADD R1, R1, #-1
        BRz FIRST
        LDR R3, R6, #0
        LDR R4, R6, #1
        JSR HANOI
FIRST   ADD R0, R5, R5          ; R5 = 3 * R5 + from + disc
        ADD R5, R5, R0
        ADD R5, R5, R2
        ADD R5, R5, R1
        ADD R1, R1, #0
        BRz MOVED
        LDR R2, R6, #0
        LDR R3, R6, #1
        LDR R4, R6, #2
        JSR HANOI
MOVED   JSR POP
        ADD R4, R0, #0
        JSR POP
        ADD R3, R0, #0
        JSR POP
        ADD R2, R0, #0
        JSR POP
        ADD R1, R0, #0
        JSR POP
        ADD R7, R0, #0
        RET

PUSH    ADD R6, R6, #-1
        STR R0, R6, #0
        RET

POP     LDR R0, R6, #0
        ADD R6, R6, #1
        RET
        .END
