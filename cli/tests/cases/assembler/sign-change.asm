; A decimal number that would silently become negative.
; expect error: `#16` is out of range for a signed 5-bit field
; expect error: `32` is out of range for a signed 6-bit field
; expect error: `#256` is out of range for a signed 9-bit field
; expect error: `#65535` is out of range
; expect error: `--edition 2`
; expect errors: 4
        .ORIG x3000
        ADD R0, R0, #16
        STR R0, R1, 32
        BR #256
        AND R0, R0, #65535
        .END
