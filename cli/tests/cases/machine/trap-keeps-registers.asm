; In the third edition a trap changes only R0, and not even the condition codes.
; given input: "k"
; expect output: "A"
; expect R0: x6B
; expect R7: 0
; expect PSR: x8002
        .ORIG x3000
        LD R0, C
        OUT
        AND R7, R7, #0
        GETC
        HALT
C       .FILL x41
        .END
