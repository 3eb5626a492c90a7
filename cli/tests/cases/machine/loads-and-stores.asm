; expect R1: 5
; expect R2: 6
; expect A: 6 5 6
; expect PSR: x8001
        .ORIG x3000
        LDI R1, P
        LD R0, P
        LDR R2, R0, #1
        STI R2, P
        STR R1, R0, #1
        ST R2, C
        HALT
P       .FILL A
A       .FILL 5
        .FILL 6
C       .FILL 7
        .END
