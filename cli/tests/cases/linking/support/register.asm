; int apply_twice(int (*f)(int), int n) under the register convention.
apply_twice
        ADD R6, R6, #-2
        STR R7, R6, #1
        STR R0, R6, #0
        ADD R3, R0, #0
        ADD R0, R1, #0
        JSRR R3
        LDR R3, R6, #0
        JSRR R3
        LDR R7, R6, #1
        ADD R6, R6, #2
        RET
