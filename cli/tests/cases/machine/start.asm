; expect R6: 0
; expect R7: 0
; expect PSR: x8002
; expect PC: x3002
        .ORIG x3000
        NOP #5
        HALT
        .END
