; R7 is still zero, so RET jumps to x0000 and runs through zeros to the words that TRAP pushed.
; expect stop: fault
; expect message: run with `--edition 2`
        .ORIG x3000
        TRAP x30
        HALT
ROUTINE RET
        .ORIG x0030
        .FILL ROUTINE
        .END
