; expect words: xF025 x503F x127E x5030 x607F
; expect warning: `x1F` means -1
; expect warning: `b10000` means -16
; expect warnings: 2
        .ORIG x3000
        HALT
        AND R0, R0, x1F
        ADD R1, R1, xFFFE
        AND R0, R0, b10000
        LDR R0, R1, xFFFF
        .END
