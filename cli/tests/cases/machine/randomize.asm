; Registers, unloaded memory and a .BLKW with no value are random. The vector tables stay zero.
; given options: --randomize 1
; expect ZEROS: 0 0 0 0
; expect x01FE: 0 0
        .ORIG x3000
        ADD R3, R3, #0
        BRz FAIL
        LDI R0, POINTER
        BRz FAIL
        LD R0, UNSET
        BRz FAIL
        HALT
FAIL    .FILL xD000
POINTER .FILL x5000
UNSET   .BLKW 1
ZEROS   .BLKW 2 0
        .BLKW 2 ;@zero
        .END
