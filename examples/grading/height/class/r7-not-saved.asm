; broken-convention: R7 is neither saved nor restored.
        .ORIG x3000
        HALT

HEIGHT  ADD R6, R6, #-4
        STR R5, R6, #1
        ADD R5, R6, #0
        ADD R6, R6, #-3
        STR R0, R6, #0
        STR R1, R6, #1
        STR R2, R6, #2
        AND R1, R1, #0
        LDR R0, R5, #4
        BRz DONE
        LDR R1, R0, #0
        ADD R6, R6, #-1
        STR R1, R6, #0
        JSR HEIGHT ; reported here
        LDR R1, R6, #0
        ADD R6, R6, #2
        LDR R2, R0, #1
        ADD R6, R6, #-1
        STR R2, R6, #0
        JSR HEIGHT
        LDR R2, R6, #0
        ADD R6, R6, #2
        NOT R0, R2
        ADD R0, R0, #1
        ADD R0, R1, R0
        BRzp PLUS
        ADD R1, R2, #0
PLUS    ADD R1, R1, #1
DONE    STR R1, R5, #3
        LDR R0, R6, #0
        LDR R1, R6, #1
        LDR R2, R6, #2
        ADD R6, R5, #0
        LDR R5, R6, #1
        ADD R6, R6, #3
        RET
        .END
