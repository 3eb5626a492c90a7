; fuzz origin: seed 1, case 3, system
; fuzz edition: 3
; fuzz protect: false
; fuzz stack-memory: 262144
; fuzz mode: jit
; fuzz hot-threshold: 6
; fuzz install-after: 0
; fuzz passes: cloning forwarding dead-stores windows bases constants ranges loops selects wide-stores rewrites chaining
; fuzz region-size: 4000
; fuzz arena-bytes: 16777216
; fuzz input:
; fuzz registers: x0000 x0000 x0000 x0000 x0000 x0000 x0000 x0000
; fuzz pc: x8008
; fuzz psr: x0001
; fuzz saved-sp: x3000
; fuzz run: 2
; fuzz write: x8009 x04F7
; fuzz run: 22

        .ORIG x8005
        LD R0, #3           ; x8005 -> x8009
        LDI R3, #38         ; x8006 -> x802D
        ST R3, #37          ; x8007 -> x802D
        BRnzp #-12          ; x8008 -> x7FFD
        .END
