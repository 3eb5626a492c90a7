; RET jumps to the previous return address in R7, so the program halts early.
; expect R1: 0
; expect message: run with `--edition 2`
        .ORIG x3000
        JSR WORK
        HALT
WORK    TRAP x30
        ADD R1, R1, #1
        HALT
ROUTINE RET
        .ORIG x0030
        .FILL ROUTINE
        .END
