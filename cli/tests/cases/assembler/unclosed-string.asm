; The next string's opening quote does not close this one.
; expect error: unclosed-string.asm:5
; expect errors: 1
        .ORIG x3000
A       .STRINGZ "one
        LEA R0, A
B       .STRINGZ "two"
        .END
