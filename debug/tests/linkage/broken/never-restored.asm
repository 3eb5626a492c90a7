; R7 is saved, but not loaded again.
        .ORIG x3000
        JSR OUTER
        HALT

OUTER   ST R7, SAVE
        JSR INNER               ; fault: never restored
        RET
SAVE    .BLKW 1

INNER   RET
        .END
