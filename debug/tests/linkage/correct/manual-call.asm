; R7 is set explicitly for a jump, and RET is used as a far jump.
        .ORIG x3000
        JSR OUTER
        LD R7, FAR
        RET
FAR     .FILL END
END     HALT

OUTER   ST R7, SAVE
        LEA R7, BACK
        BRnzp INNER
BACK    LD R7, SAVE
        RET
SAVE    .BLKW 1

INNER   ST R7, SAVE2
        LD R7, SAVE2
        RET
SAVE2   .BLKW 1
        .END
