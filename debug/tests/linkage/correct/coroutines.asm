; Two routines pass control to each other with JSRR R7.
        .ORIG x3000
        ADD R1, R1, #3
        JSR OTHER
AGAIN   JSRR R7
        ADD R1, R1, #-1
        BRp AGAIN
        HALT

OTHER   ADD R0, R0, #1
        JSRR R7
        BRnzp OTHER
        .END
