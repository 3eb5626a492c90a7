; A number in place of a label is the offset itself.
; expect words: xF025 x0402 x27FF x4810 xE0FF x0F00
; expect warnings: 0
        .ORIG x3000
        HALT
        BRz 2
        LD R3, #-1
        JSR x10
        LEA R0, xFF
        BR #-256
        .END
