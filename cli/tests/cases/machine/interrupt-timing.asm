; The key comes 10,000 instructions after interrupts were enabled, and the loop is native meanwhile.
; given input: "k"
; expect R1: 5000
; expect instructions: 10002
; expect native: 80%
        .ORIG x3000
        LD R0, ENABLE
        STI R0, KBSR
COUNT   ADD R1, R1, #1
        BR COUNT
HANDLER HALT
ENABLE  .FILL x4000
KBSR    .FILL xFE00
        .ORIG x0180
        .FILL HANDLER
        .END
