; The caller forgets a call to POP, which must not be attributed to PUSH.
        .ORIG x3000
        LD R6, STACK
        JSR OUTER
        HALT
STACK   .FILL x4000

OUTER   ADD R0, R7, #0
        JSR PUSH
        ADD R0, R1, #1
        JSR PUSH                ; fault: never popped
        JSR POP
        ADD R7, R0, #0
        RET

PUSH    ADD R6, R6, #-1
        STR R0, R6, #0
        RET

POP     LDR R0, R6, #0
        ADD R6, R6, #1
        RET
        .END
