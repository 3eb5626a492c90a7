; An operand of the wrong kind is reported with the instruction that has the intended effect.
; expect error: load it first, as in `LD R2, STEP`
; expect error: store it with `ST R2, STEP`
; expect error: as in `ADD R0, R0, #1`
; expect error: as in `LEA R1, STEP`
; expect error: ADD a variable index to the base register
; expect error: the register comes first
; expect error: `LDR R0, R3, #0` loads
; expect error: `STR R0, R3, #0` stores
; expect error: write `BR STEP`
; expect error: write `JSR STEP`
; expect error: write `JSRR R4`
; expect error: `ADD R5, R5, #0` tests R5
; expect error: write `LEA R0, STEP` before it
; expect error: always uses R0
; expect error: not a named constant
; expect error: a string needs `.STRINGZ`
; expect error: write a `.FILL` for each word
; expect errors: 17
        .ORIG x3000
        ADD R1, R1, STEP
        NOT STEP, R1
        ADD R1, #1
        LDR R0, STEP, #0
        STR R0, R1, R2
        ST STEP, R0
        LD R0, R3
        ST R0, R3
        JMP STEP
        JSRR STEP
        JSR R4
        BRz R5, STEP
        PUTS STEP
        OUT R1
        .BLKW STEP
        .FILL "a"
STEP    .FILL 1, 2
        .END
