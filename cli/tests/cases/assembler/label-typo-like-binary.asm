; `B1` is a valid binary number, but next to `B2` it is a mistyped label.
; expect error: undefined label `B1`
; expect error: did you mean `B2`?
; expect errors: 1
        .ORIG x3000
        LD R0,B1
        OUT
        HALT
B2      .FILL x41
        .END
