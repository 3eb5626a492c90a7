; PUTSP stops at the first zero byte. PUTS prints low bytes, up to a zero word.
; expect output: "Hi!"
; expect output: "H!B"
        .ORIG x3000
        LEA R0, S
        PUTSP
        PUTS
        HALT
S       .FILL x6948
        .FILL x0021
        .FILL x0042
        .FILL 0
        .END
