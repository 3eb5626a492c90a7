; An indented, unreferenced word is probably an unknown instruction.
; expect warning: `UDIV` is parsed as a label
; expect warning: to push, write
; expect warning: did you mean `HALT ;done`?
; expect warnings: 3
        .ORIG x3000
MAIN
        UDIV
        PUSH
HALTdone
        HALT
        .END
