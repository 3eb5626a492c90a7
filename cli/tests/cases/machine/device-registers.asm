; KBDR keeps the last key, the ready bit cannot be written, and clearing MCR halts.
; given input: "a"
; expect R1: x61
; expect R2: x4000
; expect R3: x8001
; expect R4: x8000
; expect PC: AFTER
        .ORIG x3000
        LD R5, PAGE
        LDR R1, R5, #2
        LDR R1, R5, #2
        NOT R2, R0
        STR R2, R5, #0
        LDR R2, R5, #0
        LDR R3, R0, #-4
        LDR R4, R0, #-2
        STR R0, R0, #-2
AFTER   .FILL xD000
PAGE    .FILL xFE00
        .END
