; int weigh(int n), by hand under the textbook convention. It lends a local to `visit`, in C, which
; may call it again, and it counts its calls in a C variable.
        .ORIG x3000
WEIGH   ADD R6, R6, #-3
        STR R7, R6, #1
        STR R5, R6, #0
        ADD R5, R6, #-1
        ADD R6, R6, #-1
        LDR R0, R5, #4
        STR R0, R5, #0          ; the local starts as n
        LD  R1, calls
        ADD R1, R1, #1
        ST  R1, calls
        AND R4, R4, #0          ; C must not rely on R4 being preserved
        ADD R6, R6, #-2
        STR R5, R6, #1
        STR R0, R6, #0
        JSR visit
        LDR R0, R5, #0
        STR R0, R5, #3
        ADD R6, R5, #3
        LDR R7, R5, #2
        LDR R5, R5, #1
        RET
primes  .FILL #2
        .FILL #3
        .FILL #5
        .END
