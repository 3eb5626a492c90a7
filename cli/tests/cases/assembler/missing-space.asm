; An instruction that lacks its space or `;` is one word, and so a label.
; expect warning: did you mean `BRp LOOP`?
; expect warning: did you mean `HALT ;done`?
; expect warning: did you mean `TRAP x21`?
; expect warnings: 3
        .ORIG x3000
LOOP    ADD R0, R0, #-1
        BRpLOOP
SHOW:   TRAPx21
        HALT#done
BREAK
HALTED
        HALT
