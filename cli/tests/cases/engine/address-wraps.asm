; Base-plus-offset addresses wrap around both ends of memory.
; expect x0002: 1
; expect xFFF0: 1
; expect R4: 1
; expect R5: 1
; expect native: 50%
        .ORIG x3000
        LD R1, N
        ADD R2, R2, #-3
        ADD R3, R3, #4
LOOP    STR R1, R2, #5
        LDR R4, R3, #-2
        ADD R6, R6, R4
        ADD R6, R6, R4
        ADD R1, R1, #-1
        BRp LOOP
        STR R4, R3, #-20
        LDR R5, R2, #-13
        HALT
N       .FILL 1000
        .END
