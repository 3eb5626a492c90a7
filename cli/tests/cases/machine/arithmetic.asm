; Sums wrap, and each result sets the condition codes.
; expect R1: x8000
; expect R2: x7FFF
; expect R3: x7FF0
; expect R4: 0
; expect PSR: x8002
; expect instructions: 9
        .ORIG x3000
        LD R0, MAX
        ADD R1, R0, #1
        BRzp WRONG
        NOT R2, R1
        BRnz WRONG
        AND R3, R2, #-16
        ADD R4, R1, R1
        BRnp WRONG
        HALT
WRONG   .FILL xD000
MAX     .FILL x7FFF
        .END
