; The store writes data until the loop is hot, and then overwrites the next instruction.
; expect R2: 2004
; expect native: 50%
        .ORIG x3000
        LD R0, NEW
        LEA R3, SPARE
        LD R1, N
        JSR LOOP
        LEA R3, NEXT
        ADD R1, R1, #2
        JSR LOOP
        HALT
LOOP    STR R0, R3, #0
NEXT    ADD R2, R2, #1
        ADD R1, R1, #-1
        BRp LOOP
        RET
NEW     ADD R2, R2, #2
N       .FILL 2000
SPARE   .BLKW 1
        .END
