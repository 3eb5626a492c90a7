; fuzz origin: seed 1, case 0, damaged
; fuzz edition: 3
; fuzz protect: false
; fuzz stack-memory: 262144
; fuzz mode: auto
; fuzz hot-threshold: 1
; fuzz install-after: 0
; fuzz passes: cloning forwarding dead-stores windows bases constants ranges loops selects wide-stores rewrites chaining
; fuzz region-size: 4000
; fuzz arena-bytes: 16777216
; fuzz input:
; fuzz registers: x0000 x0000 x0000 x0000 x3342 x000F x0000 x0000
; fuzz pc: x3308
; fuzz psr: x0001
; fuzz saved-sp: x3000
; fuzz run: 8604

        .ORIG x3306
        STI R0, #3          ; x3306 -> x330A
        STR R5, R4, #1      ; x3307
        .END

        .ORIG x3309
        BRnzp #-23          ; x3309 -> x32F3
        .FILL x3343         ; x330A
        .END
