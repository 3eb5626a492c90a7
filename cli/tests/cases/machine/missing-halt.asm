; expect stop: fault
; expect PC: xFE00
; expect message: a HALT may be missing
        .ORIG x3000
        ADD R0, R0, #1
        .END
