; R7 is saved after the call that overwrites it.
        .ORIG x3000
        JSR OUTER
        HALT

OUTER   JSR INNER               ; fault: R7
        ST R7, SAVE
        JSR INNER
        LD R7, SAVE
        RET
SAVE    .BLKW 1

INNER   RET
        .END
