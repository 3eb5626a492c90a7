; The syntax of other assembly languages, and common typos, are reported with the LC-3's form.
; expect error: a comment starts with `;`
; expect error: LD it from a labelled `.FILL #48`
; expect error: to subtract a register
; expect error: no space after its `#`
; expect error: the digit zero
; expect error: an address has no brackets
; expect error: as in `BRnz N`
; expect error: such as `TABLE+2`
; expect error: give the string a label
; expect error: build it from AND and NOT
; expect error: `BRz` if zero
; expect error: a label contains no spaces
; expect error: there are no named constants
; expect error: a hex number starts with `x`
; expect errors: 14
        .ORIG x3000
# comment
        ADD R0, R0, #48
        ADD R0, R0, -R1
        ADD R0, R0, # 1
        NOT RO, R1
        LDR R0, [R1]
        BR nz N
        LD R0, N + 1
        LEA R0, "text"
        OR R0, R1, R2
        BEQ N
MY LOOP ADD R0, R0, #1
N       .EQU 5
        .FILL 0FFh
        .END
