; A key interrupts at priority 4. A branch to itself ends the run after the end of input.
; given input: "hi"
; expect output: "hi"
; expect stop: input
; expect R2: x0401
; expect x2FFE: SPIN x8001
; expect PSR: x8001
        .ORIG x0180
        .FILL HANDLER
        .ORIG x1000
HANDLER LDI R0, KBDR
        LDI R2, STATUS
        OUT
        RTI
KBDR    .FILL xFE02
STATUS  .FILL xFFFC
        .ORIG x3000
        LD R0, ENABLE
        STI R0, KBSR
SPIN    BR SPIN
ENABLE  .FILL x4000
KBSR    .FILL xFE00
        .END
