; The pointer of an LDI is checked too.
; given options: --protect
; expect stop: fault
; expect message: user mode may not use x2FFF
        .ORIG x3000
        LDI R0, #-2
        .END
