; The first read past the end returns xFFFF, and the second stops the run.
; given input: "\u00FF"
; expect R1: x00FF
; expect R0: xFFFF
; expect stop: input
; expect status: 125
; expect PC: AGAIN
        .ORIG x3000
        GETC
        ADD R1, R0, #0
        GETC
AGAIN   GETC
        HALT
        .END
