; One subroutine ends by branching to another, which returns through R3.
        .ORIG x3000
        JSR FIRST
        HALT

FIRST   ADD R0, R0, #1
        BRnzp SECOND

SECOND  ADD R3, R7, #0
        JSR THIRD
        JMP R3

THIRD   RET
        .END
