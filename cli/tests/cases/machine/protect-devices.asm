; given options: --protect
; expect stop: fault
; expect message: user mode may not use xFE06
; expect output: ""
        .ORIG x3000
        STI R0, DDR
        HALT
DDR     .FILL xFE06
        .END
