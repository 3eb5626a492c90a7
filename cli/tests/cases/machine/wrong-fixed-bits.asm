; expect stop: fault
; expect message: illegal instruction x9000
        .ORIG x3000
        .FILL x9000
        .END
