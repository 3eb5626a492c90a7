; expect error: `loop` could be `Loop` or `LOOP`
; expect errors: 1
        .ORIG x3000
Loop    HALT
LOOP    BR loop
        .END
