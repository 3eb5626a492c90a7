; The other file has no origin, so it follows this one. Its own N is another label.
; given options: support/double.asm
; expect R0: 42
; expect P: x3006
        .ORIG x3000
        .EXTERNAL DOUBLE
        LD R0, N
        JSR DOUBLE
        LD R1, P
        HALT
N       .FILL 21
P       .FILL DOUBLE
        .END
