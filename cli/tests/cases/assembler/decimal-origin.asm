; expect warning: `3000` is decimal, so the origin is x0BB8
; expect warnings: 1
        .ORIG 12288
        HALT
        .END
        .ORIG 3000
        .FILL 1
        .END
