; fuzz origin: seed 20270105, case 194886, system
; fuzz edition: 3
; fuzz protect: false
; fuzz stack-memory: 262144
; fuzz mode: jit
; fuzz hot-threshold: 520
; fuzz install-after: 0
; fuzz passes: cloning forwarding dead-stores windows bases constants ranges loops selects wide-stores rewrites chaining
; fuzz region-size: 4000
; fuzz arena-bytes: 16777216
; fuzz input:
; fuzz registers: x4000 x0003 x58C3 x0001 x1000 x0002 x30B3 x012F
; fuzz pc: x40BF
; fuzz psr: x0000
; fuzz saved-sp: x3000
; fuzz run: 523

        .ORIG x40BF
        NOP                 ; x40BF -> x40C0
        .END
