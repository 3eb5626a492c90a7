; fuzz origin: seed 1, case 3, system
; fuzz edition: 3
; fuzz protect: false
; fuzz stack-memory: 262144
; fuzz mode: jit
; fuzz hot-threshold: 2
; fuzz install-after: 0
; fuzz passes: cloning forwarding dead-stores windows bases constants ranges loops selects wide-stores rewrites chaining
; fuzz region-size: 4000
; fuzz arena-bytes: 16777216
; fuzz input:
; fuzz registers: x0000 x0000 x0000 x0000 x0000 x0000 x0000 x0000
; fuzz pc: x8001
; fuzz psr: x0001
; fuzz saved-sp: x3000
; fuzz run: 2
; fuzz write: x8003 x04F7
; fuzz run: 2

        .ORIG x7FFE
        LD R0, #4           ; x7FFE -> x8003
        .FILL x0FFF         ; x7FFF
        .FILL x1024         ; x8000
        BRnz #-2            ; x8001 -> x8000
        BRnzp #-6           ; x8002 -> x7FFD
        .END
