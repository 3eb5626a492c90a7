; given options: --edition 2
; expect words: xF025 x1030 x7060
; expect warning: `#16` means -16
; expect warning: `32` means -32
        .ORIG x3000
        HALT
        ADD R0, R0, #16
        STR R0, R1, 32
        .END
