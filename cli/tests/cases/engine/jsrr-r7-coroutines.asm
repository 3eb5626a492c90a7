; Two coroutines transfer control to each other through R7.
; expect R2: 1000
; expect R3: 2000
; expect native: 50%
        .ORIG x3000
        LD R1, N
        LEA R7, OTHER
LOOP    ADD R2, R2, #1
        JSRR R7
        ADD R1, R1, #-1
        BRp LOOP
        HALT
OTHER   ADD R3, R3, #2
        JSRR R7
        BR OTHER
N       .FILL 1000
        .END
