; Saves and restores an execution state: `struct saved_state` in lc3/stack.h.

; int __setjmp(struct jump_buffer *buffer)
__setjmp
        STR     R7, R0, #0
        STR     R6, R0, #1
        STR     R5, R0, #2
        LDR     R1, R4, #-4
        STR     R1, R0, #3
        LDI     R1, assembly_top
        STR     R1, R0, #4
        LD      R2, segment
        LDR     R1, R2, #0
        STR     R1, R0, #5
        LDR     R1, R2, #1
        STR     R1, R0, #6
        LDI     R1, active
        STR     R1, R0, #7
        AND     R0, R0, #0
        RET

; void __longjmp(struct jump_buffer *buffer, int value). Paging in will overwrite this stack.
__longjmp
        LD      R6, pager_stack
        LD      R3, unwind
        JSRR    R3

; void __resume(struct saved_state *to, int value)
__resume
        LDR     R2, R0, #3
        STR     R2, R4, #-4
        LDR     R2, R0, #4
        STI     R2, assembly_top
        LDR     R5, R0, #2
        LDR     R6, R0, #1
        LDR     R7, R0, #0
        ADD     R0, R1, #0
        RET

; void __swap_state(struct saved_state *to, struct saved_state *from)
__swap_state
        STR     R7, R1, #0
        STR     R6, R1, #1
        STR     R5, R1, #2
        LDR     R2, R4, #-4
        STR     R2, R1, #3
        LDI     R2, assembly_top
        STR     R2, R1, #4
        BRnzp   __resume

assembly_top    .FILL __assembly_top
segment         .FILL __segment
active          .FILL __active
pager_stack     .FILL __pager_saved
unwind          .FILL __unwind
