; An error leaves three calls at once, by restoring R6.
        .ORIG x3000
        LD R6, STACK
        JSR TRY
        HALT
STACK   .FILL xFE00

TRY     ADD R6, R6, #-1
        STR R7, R6, #0
        ST R6, MARK
        JSR MIDDLE
LEAVE   LDR R7, R6, #0
        ADD R6, R6, #1
        RET
MARK    .BLKW 1

MIDDLE  ADD R6, R6, #-1
        STR R7, R6, #0
        JSR THROW
        LDR R7, R6, #0
        ADD R6, R6, #1
        RET

THROW   LD R6, MARK
        BRnzp LEAVE
        .END
