; expect R2: 3000
; expect R3: xC000
; expect native: 50%
        .ORIG x3000
        LD R1, N
LOOP    JSR TAKE
        .FILL 3
        ADD R2, R2, R0
        JSR TAKE
        .FILL xD800
        ADD R3, R3, R0
        ADD R1, R1, #-1
        BRp LOOP
        HALT
TAKE    LDR R0, R7, #0
        ADD R7, R7, #1
        RET
N       .FILL 1000
        .END
