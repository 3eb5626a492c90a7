; expect words: xF025 97 59 98 0 7 8 27 12 10 13 9 11 92 34 39 0 0 97 10 32 98 0 xC3 xA9 0 92 0 0
; expect warnings: 0
        .ORIG x3000
        HALT
        .STRINGZ "a;b"          ; a comment with a " in it
        .STRINGZ "\a\b\e\f\n\r\t\v\\\"\'\0"
        .STRINGZ "a
 b"
        .STRINGZ "é"
        .STRINGZ"\\"
        .STRINGZ ""
        .END
