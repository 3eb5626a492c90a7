; given input: "q"
; expect output: "\nInput a character> q\n"
; expect R0: x0071
        .ORIG x3000
        IN
        HALT
        .END
