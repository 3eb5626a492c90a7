; given options: --edition 2
; expect stop: fault
; expect message: run with `--edition 3`
        .ORIG x3000
        TRAP x30
        HALT
ROUTINE RTI
        .ORIG x0030
        .FILL ROUTINE
        .END
