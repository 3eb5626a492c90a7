        .ORIG x0021
        .FILL SHOW
        .ORIG x0025
        .FILL STOP
        .ORIG x0200
SHOW    LD R1, OPEN
        STI R1, DDR
        STI R0, DDR
        ADD R1, R1, #2
        STI R1, DDR
        RTI
STOP    LD R0, BANG
        STI R0, DDR
        STI R0, MCR
OPEN    .FILL '<'
BANG    .FILL '!'
DDR     .FILL xFE06
MCR     .FILL xFFFE
        .END
