; given options: support/double.asm
; expect error: no file defines the external label `TRIPLE`
; expect error: write `.EXTERNAL DOUBLE`
        .ORIG x3000
        .EXTERNAL TRIPLE
        JSR TRIPLE
        JSR DOUBLE
        .END
