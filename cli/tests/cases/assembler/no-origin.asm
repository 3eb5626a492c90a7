; expect error: no `.ORIG` comes before it
; expect errors: 1
        ADD R0, R0, #1
        HALT
