; expect error: its offset is 256, and the range is -256 to 255
; expect error: its offset is -1025, and the range is -1024 to 1023
; expect errors: 2
        .ORIG x3000
TOP     LD R0, AHEAD
        .BLKW 256
AHEAD   .BLKW 767
        JSR TOP
        .END
