; void push(int count, int words, void (*callback)(void)), under the register convention.
; Pushes `count` frames of `words` words in a loop, writing one word of each, then calls `callback`.
        .ORIG x3000
push    ADD R6, R6, #-2
        STR R7, R6, #1
        STR R5, R6, #0
        ADD R5, R6, #0
        NOT R1, R1
        ADD R1, R1, #1
NEXT    ADD R6, R6, R1
        STR R0, R6, #0
        ADD R0, R0, #-1
        BRp NEXT
        JSRR R2
        ADD R6, R5, #2
        LDR R7, R5, #1
        LDR R5, R5, #0
        RET
        .END
