; The recursion pushes HALT words until one overwrites its own JSR.
; expect R6: CALL
; expect PC: CALL+1
; expect instructions: 12270
; expect native: 50%
        .ORIG x3000
        LD R6, STACK
        LD R0, STOP
        BR F
STACK   .FILL x4000
STOP    HALT
F       ADD R6, R6, #-1
        STR R0, R6, #0
CALL    JSR F
        .BLKW 1
        .END
