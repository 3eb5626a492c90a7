; A recursion saves R7 in one fixed word.
        .ORIG x3000
        ADD R0, R0, #3
        JSR DOWN
        HALT

DOWN    ST R7, SAVE             ; fault: recursive call
        ADD R0, R0, #-1
        BRz DONE
        JSR DOWN
DONE    LD R7, SAVE
        RET
SAVE    .BLKW 1
        .END
