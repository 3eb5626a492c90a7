; Each iteration rewrites an immediate. It cycles through 0 to 7, 250 times.
; expect R2: 7000
        .ORIG x3000
        LD R1, N
LOOP    AND R0, R1, #7
        LD R3, BASE
        ADD R0, R0, R3
        ST R0, NEXT
NEXT    .FILL xD000
        ADD R1, R1, #-1
        BRp LOOP
        HALT
BASE    ADD R2, R2, #0
N       .FILL 2000
        .END
