; A subroutine calls another without saving R7.
        .ORIG x3000
        JSR OUTER
        HALT

OUTER   ADD R0, R0, #1
        JSR INNER               ; fault: R7
        JSR INNER
        RET

INNER   RET
        .END
