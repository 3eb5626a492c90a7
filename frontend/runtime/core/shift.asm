; Shifts of R0 by the count in R1. A count of 16 or more shifts every bit out.

__shift_left
        AND     R2, R1, #-16
        BRnp    zero
        ADD     R1, R1, #0
        BRz     done
double  ADD     R0, R0, R0
        ADD     R1, R1, #-1
        BRp     double
done    RET
zero    AND     R0, R0, #0
        RET

; Shifting right by n moves the top 16 - n bits into a word of sign bits or zeros. Each bit of
; 16 - n moves a constant number of them, which the translator turns into one host shift.
__shift_right
        AND     R2, R2, #0
        ADD     R0, R0, #0
        BRzp    count
        NOT     R2, R2
        BRnzp   count
__shift_right_unsigned
        AND     R2, R2, #0
count   AND     R3, R1, #-16
        BRnp    moved
        NOT     R1, R1
        ADD     R1, R1, #1              ; 16 - n, in the low four bits
        BRz     done
        AND     R3, R1, #8
        BRz     four
        ADD     R2, R2, R2
        ADD     R2, R2, R2
        ADD     R2, R2, R2
        ADD     R2, R2, R2
        ADD     R0, R0, #0
        BRzp    #1
        ADD     R2, R2, #8
        ADD     R0, R0, R0
        BRzp    #1
        ADD     R2, R2, #4
        ADD     R0, R0, R0
        BRzp    #1
        ADD     R2, R2, #2
        ADD     R0, R0, R0
        BRzp    #1
        ADD     R2, R2, #1
        ADD     R0, R0, R0
        ADD     R2, R2, R2
        ADD     R2, R2, R2
        ADD     R2, R2, R2
        ADD     R2, R2, R2
        ADD     R0, R0, #0
        BRzp    #1
        ADD     R2, R2, #8
        ADD     R0, R0, R0
        BRzp    #1
        ADD     R2, R2, #4
        ADD     R0, R0, R0
        BRzp    #1
        ADD     R2, R2, #2
        ADD     R0, R0, R0
        BRzp    #1
        ADD     R2, R2, #1
        ADD     R0, R0, R0
four    AND     R3, R1, #4
        BRz     two
        ADD     R2, R2, R2
        ADD     R2, R2, R2
        ADD     R2, R2, R2
        ADD     R2, R2, R2
        ADD     R0, R0, #0
        BRzp    #1
        ADD     R2, R2, #8
        ADD     R0, R0, R0
        BRzp    #1
        ADD     R2, R2, #4
        ADD     R0, R0, R0
        BRzp    #1
        ADD     R2, R2, #2
        ADD     R0, R0, R0
        BRzp    #1
        ADD     R2, R2, #1
        ADD     R0, R0, R0
two     AND     R3, R1, #2
        BRz     one
        ADD     R2, R2, R2
        ADD     R2, R2, R2
        ADD     R0, R0, #0
        BRzp    #1
        ADD     R2, R2, #2
        ADD     R0, R0, R0
        BRzp    #1
        ADD     R2, R2, #1
        ADD     R0, R0, R0
one     AND     R3, R1, #1
        BRz     moved
        ADD     R2, R2, R2
        ADD     R0, R0, #0
        BRzp    #1
        ADD     R2, R2, #1
        ADD     R0, R0, R0
moved   ADD     R0, R2, #0
        RET
