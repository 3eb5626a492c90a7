; At priority 4 the key stays pending, and it interrupts as soon as the priority drops.
; given input: "k"
; expect x2FFE: LOWERED x0302
        .ORIG x3000
        LD R0, HIGH
        STI R0, STATUS
        LD R6, STACK
        LD R0, ENABLE
        STI R0, KBSR
WAIT    LDI R1, KBSR
        BRzp WAIT
        LD R0, LOW
        STI R0, STATUS
LOWERED .FILL xD000
HANDLER HALT
HIGH    .FILL x0402
LOW     .FILL x0302
STACK   .FILL x3000
ENABLE  .FILL x4000
KBSR    .FILL xFE00
STATUS  .FILL xFFFC
        .ORIG x0180
        .FILL HANDLER
        .END
