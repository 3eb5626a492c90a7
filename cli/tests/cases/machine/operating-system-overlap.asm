; given options: support/os.asm
; expect error: overlap at x0021
        .ORIG x3000
        HALT
        .ORIG x0021
        .FILL 0
        .END
