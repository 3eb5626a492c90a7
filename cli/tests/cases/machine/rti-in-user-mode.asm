; expect stop: fault
; expect message: privilege violation
        .ORIG x3000
        RTI
        .END
