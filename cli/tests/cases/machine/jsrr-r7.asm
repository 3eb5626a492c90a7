; JSRR R7 jumps to the old R7.
; expect output: "ok"
; expect R7: BACK
        .ORIG x3000
        LEA R7, F
        JSRR R7
BACK    HALT
F       LEA R0, S
        PUTS
        HALT
S       .STRINGZ "ok"
        .END
