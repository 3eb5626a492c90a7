; fuzz origin: seed 20270111, case 1014, damaged
; fuzz edition: 3
; fuzz protect: false
; fuzz stack-memory: 262144
; fuzz mode: jit
; fuzz hot-threshold: 106
; fuzz install-after: 0
; fuzz passes: cloning forwarding dead-stores windows bases constants ranges loops selects wide-stores rewrites chaining
; fuzz region-size: 800
; fuzz arena-bytes: 12288
; fuzz input:
; fuzz registers: x3000 x001E xF02A x300B x0000 x305B x3000 x0012
; fuzz pc: x3011
; fuzz psr: x0001
; fuzz saved-sp: x3000
; fuzz run: 6031

        .ORIG x3007
        ST R2, #27          ; x3007 -> x3023
        BRz #2              ; x3008 -> x300B
        .END

        .ORIG x300C
        LDR R0, R5, #-1     ; x300C
        ADD R5, R5, #-1     ; x300D
        STR R3, R5, #0      ; x300E
        ADD R5, R5, #-1     ; x300F
        STR R6, R5, #0      ; x3010
        .END

        .ORIG x3012
        ADD R5, R5, #1      ; x3012
        .END

        .ORIG x3019
        BRnzp #-25          ; x3019 -> x3001
        .END
