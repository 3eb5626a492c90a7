; The entry points of the pager. stack.c rearranges the stack, so it runs on a separate stack.

; Called by a failed stack check, with R0 saved in the scratch word and a `struct frame_info` after
; the call. Returns to the word after that structure, preserving every register except R6.
__stack_full
        LEA     R0, __pager_saved
        STR     R1, R0, #1
        STR     R2, R0, #2
        STR     R3, R0, #3
        STR     R6, R0, #4
        STR     R7, R0, #5
        LDR     R1, R4, #-3
        STR     R1, R0, #0
        ADD     R1, R6, #0
        ADD     R6, R0, #0
        ADD     R0, R7, #0
        LD      R3, grow
        JSRR    R3
        LDR     R7, R6, #5
        ADD     R7, R7, #6
        BRnzp   restore

; The first function of a segment returns here instead of to its caller.
__stack_return
        LEA     R7, __pager_saved
        STR     R0, R7, #0
        STR     R1, R7, #1
        STR     R2, R7, #2
        STR     R3, R7, #3
        ADD     R0, R6, #0
        ADD     R6, R7, #0
        LD      R3, shrink
        JSRR    R3
        ADD     R7, R1, #0
restore ADD     R3, R6, #0
        ADD     R6, R0, #0
        LDR     R0, R3, #0
        LDR     R1, R3, #1
        LDR     R2, R3, #2
        LDR     R3, R3, #3
        RET

grow    .FILL   __stack_grow
shrink  .FILL   __stack_shrink

        .BLKW   96                      ; the pager's own stack
__pager_saved
        .BLKW   6                       ; R0 to R3, R6 and R7
