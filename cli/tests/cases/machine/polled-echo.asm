; Reading KBSR does not consume the key. The run stops at the 65,536th read after the end of input.
; given input: "ab"
; expect output: "ab"
; expect stop: input
; expect instructions: 131086
        .ORIG x3000
WAIT    LDI R1, KBSR
        BRzp WAIT
        LDI R1, KBSR
        LDI R0, KBDR
SHOW    LDI R1, DSR
        BRzp SHOW
        STI R0, DDR
        BR WAIT
KBSR    .FILL xFE00
KBDR    .FILL xFE02
DSR     .FILL xFE04
DDR     .FILL xFE06
        .END
