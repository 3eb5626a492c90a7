; Primitives that stack.c cannot express in C: reading R6, and the host traps.

; address __get_stack_pointer(void)
__get_stack_pointer
        ADD     R0, R6, #0
        RET

; void __page_out(address start, unsigned words, const void *code)
__page_out
        TRAP    xF8
        RET

; void __page_in(void)
__page_in
        TRAP    xF9
        RET

; void __report_overflow(const void *code, enum cause cause)
__report_overflow
        TRAP    xFD
        HALT
        BRnzp   __report_overflow
