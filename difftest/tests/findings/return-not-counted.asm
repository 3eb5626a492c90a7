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
; fuzz pc: x3029
; fuzz psr: x8002
; fuzz saved-sp: x3000
; fuzz run: 1

        .ORIG x3029
        RET                 ; x3029
        .END
