; given options: --limit 0
; expect stop: limit
; expect PC: x3000
        .ORIG x3000
        HALT
        .END
