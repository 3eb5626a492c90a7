; The words are derived from the ISA encoding table.
; expect words: xF025 x1283 x12BF x5B87 x5BAF x973F x0FF9 x09F8 x05F7 x03F6 x0DF5 x0BF4 x07F3 x0FF2 xC0C0 xC1C0 x4FEF x4100 x21ED xA3EC x64E0 xE7EA x39E9 xBBE8 x7DDF x8000 xF0FF xF020 xF021 xF022 xF023 xF024
; expect warnings: 0
        .ORIG x3000
TOP     HALT
        ADD R1, R2, R3
        ADD R1, R2, #-1
        AND R5, R6, R7
        AND R5, R6, #15
        NOT R3, R4
        BR TOP
        BRn TOP
        BRz TOP
        BRp TOP
        BRnz TOP
        BRnp TOP
        BRzp TOP
        BRnzp TOP
        JMP R3
        RET
        JSR TOP
        JSRR R4
        LD R0, TOP
        LDI R1, TOP
        LDR R2, R3, #-32
        LEA R3, TOP
        ST R4, TOP
        STI R5, TOP
        STR R6, R7, #31
        RTI
        TRAP xFF
        GETC
        OUT
        PUTS
        IN
        PUTSP
        .END
