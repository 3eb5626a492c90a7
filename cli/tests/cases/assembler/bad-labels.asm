; expect error: the label `A` is defined twice
; expect error: `R1` is a register
; expect error: `OUT` is a reserved word
; expect error: `IN` is a reserved word
; expect error: a label starts with a letter
; expect error: data needs a directive
; expect errors: 6
        .ORIG x3000
A       HALT
A       HALT
R1      .FILL 0
OUT     ADD R0, R0, #1
        BR IN
2ND     HALT
        #5
        .END
