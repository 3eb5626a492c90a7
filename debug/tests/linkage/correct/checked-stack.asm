; The textbook's PUSH and POP, which report in R5 and may fail, on a stack inside the program.
        .ORIG x3000
        LEA R6, BASE
        ADD R6, R6, #1
        ADD R2, R2, #5
FILL    JSR PUSH
        ADD R2, R2, #-1
        BRp FILL
EMPTY   JSR POP
        ADD R5, R5, #0
        BRz EMPTY
        HALT

PUSH    LEA R1, FULL
        BRnzp CHECK
POP     LEA R1, BASE
        ADD R1, R1, #1
CHECK   AND R5, R5, #0
        NOT R3, R6
        ADD R3, R3, #1
        ADD R3, R3, R1
        BRz FAIL
        ADD R2, R2, #0
        BRz TAKE
        ADD R6, R6, #-1
        STR R2, R6, #0
        RET
TAKE    LDR R0, R6, #0
        ADD R6, R6, #1
        RET
FAIL    ADD R5, R5, #1
        RET

FULL    .BLKW 2
BASE    .FILL 0
        .END
