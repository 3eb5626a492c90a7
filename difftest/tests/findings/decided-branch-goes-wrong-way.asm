; fuzz origin: seed 1, case 1, damaged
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
; fuzz registers: x0000 x0000 x0000 x0000 x0000 x0000 x0000 x0000
; fuzz pc: x3025
; fuzz psr: x8002
; fuzz saved-sp: x3000
; fuzz run: 37

        .ORIG x3024
        LD R4, #11          ; x3024 -> x3030
        BRp #1              ; x3025 -> x3027
        .END

        .ORIG x302F
        BRnzp #-35          ; x302F -> x300D
        .FILL x0014         ; x3030
        .END
