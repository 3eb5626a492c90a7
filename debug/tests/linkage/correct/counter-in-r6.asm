; R6 is an ordinary register, which a subroutine counts down.
        .ORIG x3000
        ADD R6, R6, #5
AGAIN   JSR COUNT
        BRp AGAIN
        HALT

COUNT   ADD R6, R6, #-1
        RET
        .END
