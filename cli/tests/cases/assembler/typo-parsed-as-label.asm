; Every assembler parses a misspelt word alone on a line as a label.
; expect warning: did you mean `HALT`?
; expect warning: did you mean `.FILL x30`?
; expect warning: so this is trap x19
; expect warnings: 3
        .ORIG x3000
START
        BR OUTT
OUTT
        HALT
HLAT
x30
        TRAP 25
        .END
