; fuzz origin: every kind of setting and step
; fuzz edition: 2
; fuzz protect: true
; fuzz stack-memory: 262144
; fuzz mode: jit
; fuzz hot-threshold: 7
; fuzz install-after: 3
; fuzz passes: cloning forwarding dead-stores windows bases constants ranges loops selects wide-stores rewrites chaining
; fuzz region-size: 250
; fuzz arena-bytes: 1048576
; fuzz input: 104 105
; fuzz randomize: 5
; fuzz registers: x0001 x0002 x0003 x0004 x0005 x0006 x7000 x0008
; fuzz pc: x3001
; fuzz psr: x8001
; fuzz saved-sp: x2F00
; fuzz run: 20
; fuzz snapshot:
; fuzz run: 10000
; fuzz restore:
; fuzz set: R1 x0040
; fuzz break: x3005
; fuzz run: 10000
; fuzz break:
; fuzz write: x3007 x0100
; fuzz jump: x3002
; fuzz watch: x3008
; fuzz run: 10000
; fuzz watch:
; fuzz run: 10000

        .ORIG x3000
        .FILL xF025         ; x3000
        GETC                ; x3001
        LD R1, #4           ; x3002 -> x3007
        ADD R1, R1, #-1     ; x3003
        BRp #-2             ; x3004 -> x3003
        ST R0, #2           ; x3005 -> x3008
        HALT                ; x3006
        .FILL x01F4         ; x3007
        .FILL x0000         ; x3008
        .END
