; Vectors that a file sets call its routines; the host still handles the others.
; given options: support/os.asm --protect
; expect output: "<a>b!"
        .ORIG x3000
        LD R0, A
        OUT
        LEA R0, B
        PUTS
        HALT
A       .FILL 'a'
B       .STRINGZ "b"
        .END
