; expect error: `1111000000100101` is out of range for a word
; expect error: .FILL b1111000000100101
; expect error: `65536` is out of range
; expect error: `-32769` is out of range
; expect error: `x100000001` is out of range
; expect error: `x100` is out of range for a trap vector
; expect error: `#-1` is out of range for a number of words
; expect error: `#-17` is out of range for a signed 5-bit field
; expect error: `x40` is out of range for a signed 6-bit field
; expect error: an offset from the next instruction, not an address
; expect errors: 9
        .ORIG x3000
        .FILL 1111000000100101
        .FILL 65536
        .FILL -32769
        .FILL x100000001
        TRAP x100
        .BLKW #-1
        ADD R0, R0, #-17
        LDR R0, R0, x40
        JSR x4000
        .END
