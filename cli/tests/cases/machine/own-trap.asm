; The routine runs in supervisor mode on the supervisor stack, and RTI restores the caller's codes.
; expect R1: x2FFE
; expect R2: x0001
; expect R6: x4000
; expect R7: 0
; expect x2FFE: BACK x8001
; expect PSR: x8001
        .ORIG x3000
        LD R6, STACK
        TRAP x30
BACK    HALT
STACK   .FILL x4000
        .ORIG x0030
        .FILL ROUTINE
        .ORIG x1000
ROUTINE ADD R1, R6, #0
        LDI R2, P
        AND R0, R0, #0
        RTI
P       .FILL xFFFC
        .END
