; given options: --edition 2
; expect R1: BACK
; expect R6: 0
        .ORIG x3000
        TRAP x30
BACK    HALT
ROUTINE ADD R1, R7, #0
        RET
        .ORIG x0030
        .FILL ROUTINE
        .END
