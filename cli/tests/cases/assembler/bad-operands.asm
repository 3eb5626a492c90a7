; expect error: `ADD` needs a register or a number here
; expect error: expected a register, R0 to R7, found `R8`
; expect error: expected the end of the line or a `;`, found `R2`
; expect error: expected a number of words, found `#`
; expect error: expected a label or an offset, found `R1`
; expect error: expected a register, R0 to R7, found `TOP`
; expect error: expected a string in double quotes
; expect error: single quotes hold one ASCII character
; expect error: expected a number or a label, found `12ab`
; expect errors: 9
        .ORIG x3000
TOP     ADD R0, R0
        AND R8, R0, #0
        NOT R0, R1, R2
        .BLKW #
        LD R0, R1
        JMP TOP
        .STRINGZ hello
        .FILL 'ab'
        .FILL 12ab
        .END
