; fault: STI instead of ST writes to system space.
        .ORIG x3000
        LEA R0, PROMPT
        PUTS
        AND R1, R1, #0
NEXT    GETC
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
        STI R1, LENGTH ; reported here
        HALT
MINUS_A .FILL #-97
MINUS_Z .FILL #-122
PROMPT  .STRINGZ "> "
LENGTH  .FILL 0
        .END
