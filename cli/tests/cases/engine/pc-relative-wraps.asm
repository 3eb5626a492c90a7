; expect R0: 7
; expect xFFF1: 7
        .ORIG x0000
        LD R0, HIGH
        ST R0, HIGH+1
        HALT
        .ORIG xFFF0
HIGH    .FILL 7
        .ORIG x3000
        JMP R0
        .END
