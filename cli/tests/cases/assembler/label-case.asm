; A label matches exactly first, and then in any case.
; expect words: xF025 x3000 x3001 x3002
        .ORIG x3000
Loop    HALT
LOOP    .FILL Loop
Done    .FILL LOOP
        .FILL DONE
        .END
