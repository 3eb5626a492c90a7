; passed: it polls the keyboard's registers.
        .ORIG x3000
        LEA R0, PROMPT
        PUTS
        AND R1, R1, #0
NEXT    LDI R0, KBSR
        BRzp NEXT
        LDI R0, KBDR
        ADD R2, R0, #-10
        BRz DONE
        ADD R1, R1, #1
        LD R2, MINUS_A
        ADD R2, R0, R2
        BRn PRINT
        LD R2, MINUS_Z
        ADD R2, R0, R2
        BRp PRINT
        ADD R0, R0, #-16
        ADD R0, R0, #-16
PRINT   OUT
        BR NEXT
DONE    OUT
        ST R1, LENGTH
        HALT
KBSR    .FILL xFE00
KBDR    .FILL xFE02
MINUS_A .FILL #-97
MINUS_Z .FILL #-122
PROMPT  .STRINGZ "> "
LENGTH  .BLKW 1
        .END
