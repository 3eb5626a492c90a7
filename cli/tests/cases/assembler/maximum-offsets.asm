; expect x3001: x20FF
; expect x3101: x4BFF x0F00
; expect x3501: x4C00
        .ORIG x3000
        HALT
        LD R0, AHEAD
        .BLKW 1
BACK    .BLKW 254
AHEAD   JSR FAR
CALLED  BR BACK
        .BLKW 1022
FAR     JSR CALLED
        .END
