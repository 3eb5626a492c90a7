; After 999 ordinary returns, the last one goes elsewhere.
; expect R2: 999
; expect R3: 1
; expect native: 50%
        .ORIG x3000
        LD R1, N
LOOP    JSR F
        ADD R2, R2, #1
        BR LOOP
AWAY    ADD R3, R3, #1
        HALT
F       ADD R1, R1, #-1
        BRp BACK
        LEA R7, AWAY
BACK    RET
N       .FILL 1000
        .END
