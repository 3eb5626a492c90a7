; Start-up and termination. __start is the first word of every compiled program.

__start
        LD      R0, running
        BRnp    reentry
        LD      R4, globals
        ST      R4, running
        LD      R6, stack_top
        AND     R5, R5, #0              ; ends the chain of dynamic links
        LD      R3, run_main
        JSRR    R3

; void __exit(int status). Status 0 uses only the standard HALT trap.
__exit
        AND     R1, R1, #0
        ST      R1, running
        ADD     R0, R0, #0
        BRz     stop
        TRAP    xFF
stop    HALT
        BRnzp   stop

; Zero words are no-ops, so a jump to null or to a low address falls through to __start.
reentry AND     R0, R0, #0
        ST      R0, running
        LEA     R0, message

; void __abort(const char *message), where the message may be null.
__abort
        TRAP    xFE
        BRnzp   stop

globals         .FILL __globals
stack_top       .FILL xFDE0
run_main        .FILL __run_main
running         .FILL 0
message         .STRINGZ "null or damaged function pointer or return address"
