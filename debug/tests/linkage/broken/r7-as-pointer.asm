; R7 points to data at the RET.
        .ORIG x3000
        JSR WORK
        HALT

WORK    LEA R7, VALUE           ; fault: this overwrites R7
        LDR R0, R7, #0
        RET
VALUE   .FILL x1234
        .END
