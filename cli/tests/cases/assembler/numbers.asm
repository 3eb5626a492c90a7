; The number syntax of every dialect.
; expect words: xF025 10 10 10 16 16 16 16 -5 -5 -5 5 5 97 10 59 39 34 xFFFF x8000
; expect warnings: 0
        .ORIG x3000
        HALT
        .FILL #10
        .FILL 10
        .FILL 010
        .FILL x10
        .FILL X10
        .FILL 0x10
        .FILL #x10
        .FILL x-5
        .FILL -x5
        .FILL #-5
        .FILL b101
        .FILL 0b101
        .FILL 'a'
        .FILL '\n'
        .FILL ';'
        .FILL '\''
        .FILL '"'
        .FILL 65535
        .FILL -32768
        .END
