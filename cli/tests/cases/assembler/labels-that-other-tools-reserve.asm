; expect words: xF025 x2003 x4801 x0000 xC1C0 5 xF021 x0003 x3006 x3005
; expect warnings: 0
        .ORIG x3000
        HALT
        LD R0, b1
        JSR PUTC
        NOP
PUTC    RET
b1      .FILL b101
A_LABEL_OF_MORE_THAN_TWENTY_CHARACTERS
PUTC
        NOP #3
        .FILL A_LABEL_OF_MORE_THAN_TWENTY_CHARACTERS
        .FILL PUTC+1
        .END
