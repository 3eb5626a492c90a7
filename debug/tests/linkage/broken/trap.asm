; In the second edition a trap is a call too.
; edition 2
        .ORIG x3000
        JSR SHOW
        HALT

SHOW    LD R0, STAR
        OUT                     ; fault: trap overwrites R7
        RET
STAR    .FILL x2A
        .END
