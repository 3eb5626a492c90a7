; RET jumps to the previous return address in R7, so the program loops.
; given options: --limit 1000
; expect status: 124
; expect message: run with `--edition 2`
        .ORIG x3000
        JSR ROUTINE
        TRAP x30
        HALT
ROUTINE RET
        .ORIG x0030
        .FILL ROUTINE
        .END
