; A subroutine returns past a string, and another skips an instruction to signal success.
        .ORIG x3000
        JSR SAY
        .STRINGZ "a message that follows the call"
        JSR TRY
        BRnzp FAILED
        HALT
FAILED  .FILL xD000

SAY     ADD R0, R7, #0
        PUTS
SKIP    ADD R7, R7, #1
        LDR R0, R7, #-1
        BRnp SKIP
        RET

TRY     ADD R7, R7, #1
        RET
        .END
