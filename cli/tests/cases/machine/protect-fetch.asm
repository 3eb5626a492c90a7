; given options: --protect
; expect stop: fault
; expect PC: x2FFF
        .ORIG x3000
        BR #-2
        .END
