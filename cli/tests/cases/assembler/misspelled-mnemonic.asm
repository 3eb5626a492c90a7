; expect error: unknown instruction `ADDD`
; expect error: misspelled-mnemonic.asm:7
; expect error: undefined label `NOWHERE`
; expect error: misspelled-mnemonic.asm:8
; expect errors: 2
        .ORIG x3000
ADDD    R1, R1, #1
        BRz NOWHERE
        .END
