; int __multiply(int a, int b), by shifting and adding.
;
; The cost depends on the length of the multiplier. If either operand is short, or the negation of a
; short number, it becomes the multiplier, and the routine stops after four or eight bits. These
; tests are predictable for any one kind of operand, and the translator lifts the unrolled steps to
; one host multiplication.
;
;   R0 multiplicand    R1 multiplier    R2 product    R3 scratch

__multiply
        AND     R3, R1, #-16
        BRz     bit0
        AND     R3, R0, #-16
        BRz     swap
        LD      R2, above7
        AND     R3, R1, R2
        BRz     bit0
        AND     R3, R0, R2
        BRz     swap
        NOT     R3, R1
        AND     R3, R3, R2
        BRnp    bit0
        NOT     R0, R0                  ; (-a)(-b) = ab
        ADD     R0, R0, #1
        NOT     R1, R1
        ADD     R1, R1, #1
        BRnzp   bit0
swap    ADD     R3, R0, #0
        ADD     R0, R1, #0
        ADD     R1, R3, #0

bit0    AND     R2, R2, #0
        AND     R3, R1, #1
        BRz     bit1
        ADD     R2, R2, R0
bit1    ADD     R0, R0, R0
        AND     R3, R1, #2
        BRz     bit2
        ADD     R2, R2, R0
bit2    ADD     R0, R0, R0
        AND     R3, R1, #4
        BRz     bit3
        ADD     R2, R2, R0
bit3    ADD     R0, R0, R0
        AND     R3, R1, #8
        BRz     past3
        ADD     R2, R2, R0
past3   AND     R3, R1, #-16
        BRz     finish

; The higher masks do not fit in an immediate operand, so they are loaded.
bit4    ADD     R0, R0, R0
        LD      R3, mask4
        AND     R3, R3, R1
        BRz     bit5
        ADD     R2, R2, R0
bit5    ADD     R0, R0, R0
        LD      R3, mask5
        AND     R3, R3, R1
        BRz     bit6
        ADD     R2, R2, R0
bit6    ADD     R0, R0, R0
        LD      R3, mask6
        AND     R3, R3, R1
        BRz     bit7
        ADD     R2, R2, R0
bit7    ADD     R0, R0, R0
        LD      R3, mask7
        AND     R3, R3, R1
        BRz     past7
        ADD     R2, R2, R0
past7   LD      R3, above7
        AND     R3, R3, R1
        BRz     finish
bit8    ADD     R0, R0, R0
        LD      R3, mask8
        AND     R3, R3, R1
        BRz     bit9
        ADD     R2, R2, R0
bit9    ADD     R0, R0, R0
        LD      R3, mask9
        AND     R3, R3, R1
        BRz     bit10
        ADD     R2, R2, R0
bit10   ADD     R0, R0, R0
        LD      R3, mask10
        AND     R3, R3, R1
        BRz     bit11
        ADD     R2, R2, R0
bit11   ADD     R0, R0, R0
        LD      R3, mask11
        AND     R3, R3, R1
        BRz     bit12
        ADD     R2, R2, R0
bit12   ADD     R0, R0, R0
        LD      R3, mask12
        AND     R3, R3, R1
        BRz     bit13
        ADD     R2, R2, R0
bit13   ADD     R0, R0, R0
        LD      R3, mask13
        AND     R3, R3, R1
        BRz     bit14
        ADD     R2, R2, R0
bit14   ADD     R0, R0, R0
        LD      R3, mask14
        AND     R3, R3, R1
        BRz     bit15
        ADD     R2, R2, R0
bit15   ADD     R0, R0, R0
        ADD     R1, R1, #0
        BRzp    finish
        ADD     R2, R2, R0
finish  ADD     R0, R2, #0
        RET

mask4   .FILL   x0010
mask5   .FILL   x0020
mask6   .FILL   x0040
mask7   .FILL   x0080
mask8   .FILL   x0100
mask9   .FILL   x0200
mask10  .FILL   x0400
mask11  .FILL   x0800
mask12  .FILL   x1000
mask13  .FILL   x2000
mask14  .FILL   x4000
above7  .FILL   xFF00
