; expect stop: fault
; expect message: unknown trap x30 at x3000
        .ORIG x3000
        TRAP x30
        .END
