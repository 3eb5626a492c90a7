; expect error: unknown instruction `MOV`
; expect error: to copy a register, write `ADD R0, R1, #0`
; expect error: to subtract or compare
; expect errors: 2
        .ORIG x3000
        MOV R1, R2
LESS    sub R1, R1, R2
        BRn LESS
        .END
