; A decimal LD offset that selects an instruction was probably meant as a value.
; expect warning: this loads the instruction at offset 1, not the number 1
; expect warnings: 1
; expect R2: 7
        .ORIG x3000
        LD R0, #1
        LD R1, x1
        LD R2, #1
        HALT
        .FILL 7
        .END
