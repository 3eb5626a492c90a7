; A label may end like a directive. Only `NAME.FILL value` is a label and a directive.
; expect words: x0401 xF025 x2002 xF025 x3002 x0005 x0041 x0000 x3004
; expect warnings: 0
        .ORIG x3000
        BRz loop.1.end
        HALT
loop.1.end
        LD R0, NAME
if.end  HALT
buffer.fill .FILL loop.1.end
NAME.FILL 5
a.orig: TEXT.STRINGZ"A"
        .FILL buffer.fill
        .END
