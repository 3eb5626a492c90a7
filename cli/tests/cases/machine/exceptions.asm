; Each handler gets the address of the faulting instruction, and skips it.
; given options: --protect
; expect R3: 3
; expect R4: ACCESS
; expect R6: 0
; expect x2FFE: ACCESS+1 x8001
        .ORIG x0100
        .FILL SKIP
        .FILL SKIP
        .FILL SKIP
        .ORIG x1000
SKIP    ADD R3, R3, #1
        LDR R4, R6, #0
        ADD R5, R4, #1
        STR R5, R6, #0
        RTI
        .ORIG x3000
        ADD R0, R0, #1
        RTI
        .FILL xD000
ACCESS  LDR R0, R0, #0
        HALT
        .END
