; expect stop: fault
; expect status: 125
; expect message: illegal instruction xD000 at x3001 (BAD)
; expect message: illegal-instruction.asm:8
; expect instructions: 1
        .ORIG x3000
        ADD R0, R0, #1
BAD     .FILL xD000
        .END
