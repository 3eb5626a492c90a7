; expect error: `x1` could be the label `x1` or the number 1
; expect errors: 1
        .ORIG x3000
        LD R0, x1
        ADD R0, R0, x1
x1      .FILL 5
        .END
