; fuzz origin: seed 1, case 6, damaged
; fuzz edition: 3
; fuzz protect: false
; fuzz stack-memory: 262144
; fuzz mode: jit
; fuzz hot-threshold: 1
; fuzz install-after: 0
; fuzz passes: cloning forwarding dead-stores windows bases constants ranges loops selects wide-stores rewrites chaining
; fuzz region-size: 4000
; fuzz arena-bytes: 16777216
; fuzz input:
; fuzz registers: x0000 x0000 x0000 x0000 x0000 x0000 x52DD x0000
; fuzz pc: x52DC
; fuzz psr: x8004
; fuzz saved-sp: x3000
; fuzz run: 1

        .ORIG x52DC
        ADD R1, R1, #0      ; x52DC
        .FILL x7FBF         ; x52DD
        .END

        .ORIG x52DF
        .FILL x0FFD         ; x52DF
        .END
