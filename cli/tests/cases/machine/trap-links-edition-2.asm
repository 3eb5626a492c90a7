; given options: --edition 2
; given input: "k"
; expect output: "A"
; expect R1: BACK
; expect PSR: x8001
        .ORIG x3000
        LD R0, C
        OUT
BACK    ADD R1, R7, #0
        AND R7, R7, #0
        GETC
        HALT
C       .FILL x41
        .END
