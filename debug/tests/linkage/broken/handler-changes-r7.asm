; edition 2
        .ORIG x3000
        LD R0, ENABLE
        STI R0, KBSR
        JSR DELAY
        HALT
DELAY   LD R1, COUNT
WAIT    ADD R1, R1, #-1
        BRp WAIT
        RET
KEY     GETC                    ; fault: this trap overwrites R7
        RTI
COUNT   .FILL #8000
ENABLE  .FILL x4000
KBSR    .FILL xFE00
        .ORIG x0180
        .FILL KEY
