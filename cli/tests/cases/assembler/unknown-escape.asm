; As in lc3as, the backslash is dropped.
; expect words: xF025 113 0 120 52 49 0 0 51 51 0
; expect warning: its backslash is dropped
; expect warning: no hex or octal escapes
; expect warnings: 3
        .ORIG x3000
        HALT
        .STRINGZ "\q"
        .STRINGZ "\x41"
        .STRINGZ "\033"
        .END
