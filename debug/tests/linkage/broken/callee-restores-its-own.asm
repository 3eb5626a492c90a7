        .ORIG x3000
        JSR LINE
        HALT
LINE    ST R7, LINE7
        JSR STAR                ; fault: never restored
        RET
STAR    ST R7, STAR7
        LD R7, STAR7
        RET
LINE7   .BLKW 1
STAR7   .BLKW 1
