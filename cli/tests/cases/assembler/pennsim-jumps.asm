; expect words: xF025 xC081 xC1C1
; expect warning: only PennSim has `JMPT`, and it is an illegal instruction here
; expect warnings: 2
        .ORIG x3000
        HALT
        JMPT R2
        RTT
