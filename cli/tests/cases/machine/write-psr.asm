; expect PSR: x0304
        .ORIG x3000
        LD R0, NEW
        STI R0, P
        BRzp WRONG
        HALT
WRONG   .FILL xD000
NEW     .FILL x0304
P       .FILL xFFFC
        .END
