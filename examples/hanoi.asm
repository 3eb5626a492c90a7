; The towers of Hanoi: prints the moves that take three discs from peg A to peg C.
        .ORIG x3000
        LD R6, STACK
        LD R1, DISCS
        LD R2, PEG_A
        ADD R3, R2, #2
        ADD R4, R2, #1
        JSR MOVE
        HALT
STACK   .FILL xFE00
DISCS   .FILL #3
PEG_A   .FILL x41

; Moves R1 discs from peg R2 to peg R3, by way of peg R4. Changes only R0.
MOVE    ADD R1, R1, #-1
        BRn DONE
        ADD R6, R6, #-4
        STR R7, R6, #3
        STR R2, R6, #2
        STR R3, R6, #1
        STR R4, R6, #0
        LDR R3, R6, #0          ; all but the largest go to the spare peg
        LDR R4, R6, #1
        JSR MOVE
        LDR R0, R6, #2          ; the largest moves
        OUT
        LEA R0, ARROW
        PUTS
        LDR R0, R6, #1
        OUT
        LD R0, NEWLINE
        OUT
        LDR R2, R6, #0          ; and the others follow it
        LDR R3, R6, #1
        LDR R4, R6, #2
        JSR MOVE
        LDR R2, R6, #2
        LDR R4, R6, #0
        LDR R7, R6, #3
        ADD R6, R6, #4
DONE    ADD R1, R1, #1
        RET
ARROW   .STRINGZ " -> "
NEWLINE .FILL x0A
        .END
