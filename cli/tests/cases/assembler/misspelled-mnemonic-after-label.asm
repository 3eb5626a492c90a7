; The labels are still defined, so references to them cause no errors.
; expect error: unknown instruction `LDRR`
; expect error: unknown instruction `HLAT`
; expect error: unknown directive `.FIL`
; expect error: did you mean `BRzp`?
; expect error: did you mean `DATA`?
; expect errors: 5
        .ORIG x3000
LOOP    LDRR R1, R2, #0
DONE    HLAT
DATA    .FIL 5
        BRpz LOOP
        BR DONE
        LD R0, DATA
        LD R0, DTAA
        .END
