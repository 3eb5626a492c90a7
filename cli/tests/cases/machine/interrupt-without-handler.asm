; given input: "k"
; expect R0: 107
        .ORIG x3000
        LD R0, ENABLE
        STI R0, KBSR
WAIT    LDI R1, KBSR
        BRzp WAIT
        LDI R0, KBDR
        HALT
ENABLE  .FILL x4000
KBSR    .FILL xFE00
KBDR    .FILL xFE02
        .END
