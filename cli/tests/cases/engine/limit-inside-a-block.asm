; given options: --limit 50002
; expect stop: limit
; expect status: 124
; expect instructions: 50002
; expect R1: 12501
; expect R2: 25002
; expect R3: 37500
; expect PC: x3002
; expect native: 90%
        .ORIG x3000
LOOP    ADD R1, R1, #1
        ADD R2, R2, #2
        ADD R3, R3, #3
        BR LOOP
        .END
