; R7 is used as a counter.
        .ORIG x3000
        JSR WAIT
        HALT

WAIT    AND R7, R7, #0          ; fault: overwrites R7
        ADD R7, R7, #3
LOOP    ADD R7, R7, #-1
        BRp LOOP
        RET
        .END
