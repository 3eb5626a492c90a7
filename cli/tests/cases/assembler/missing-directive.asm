; A label followed by data causes one error, and references to the label cause none.
; expect error: STACK   .FILL x6000
; expect error: TEXT    .STRINGZ "text"
; expect error: PTR     .FILL TEXT
; expect error: UNUSED  .FILL #7
; expect error: did you mean `TRAP`?
; expect error: unknown instruction `JUMP`
; expect errors: 6
        .ORIG x3000
        LD R6, STACK
        LD R0, PTR
        TRP x22
        JUMP STACK
        HALT
STACK   x6000
TEXT    "text"
PTR     TEXT
UNUSED  #7
        .END
