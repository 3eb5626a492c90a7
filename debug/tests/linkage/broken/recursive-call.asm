; A recursion does not save R7.
        .ORIG x3000
        ADD R0, R0, #5
        JSR DOWN
        HALT

DOWN    ADD R0, R0, #-1
        BRz DONE
        JSR DOWN                ; fault: R7
DONE    RET
        .END
