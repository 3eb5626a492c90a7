; expect R6: x3000
; expect PSR: x0002
        .ORIG x0800
        HALT
        .END
