; Division of R0 by R1, returning the quotient in R0 and the remainder in R1.
;
; A quotient below 16 is found by repeated subtraction, and any other by sixteen steps of restoring
; division. The translator turns either loop into one host division.

; Signed: the quotient rounds toward zero, and the remainder has the dividend's sign.
__divide
        NOT     R2, R0
        NOT     R3, R1
        AND     R2, R2, R3
        BRn     positive                ; neither is negative
        ADD     R6, R6, #-3
        STR     R7, R6, #0
        STR     R0, R6, #1
        STR     R1, R6, #2
        ADD     R0, R0, #0
        BRzp    divisor
        NOT     R0, R0
        ADD     R0, R0, #1
divisor ADD     R1, R1, #0
        BRzp    magnitudes
        ADD     R1, R3, #1
magnitudes
        JSR     __divide_unsigned
        LDR     R2, R6, #1
        BRzp    second_sign
        NOT     R0, R0
        ADD     R0, R0, #1
        NOT     R1, R1
        ADD     R1, R1, #1
second_sign
        LDR     R2, R6, #2
        BRzp    signed_done
        NOT     R0, R0
        ADD     R0, R0, #1
signed_done
        LDR     R7, R6, #0
        ADD     R6, R6, #3
        RET

__divide_unsigned
        NOT     R3, R1
        BRzp    large_divisor
        ADD     R0, R0, #0
        BRzp    positive
        ADD     R3, R3, #1
        BRnp    restoring
by_zero LEA     R0, message
        TRAP    xFE
        HALT

; Both operands are below 32,768, and R3 is the divisor's complement.
positive
        ADD     R3, R3, #1
        BRz     by_zero
        LD      R2, above10
        AND     R2, R2, R1
        BRnp    subtracting
        ADD     R2, R3, R3
        ADD     R2, R2, R2
        ADD     R2, R2, R2
        ADD     R2, R2, R2
        ADD     R2, R2, R0
        BRzp    restoring
subtracting
        AND     R2, R2, #0
subtract
        ADD     R2, R2, #1
        ADD     R0, R0, R3
        BRzp    subtract
        ADD     R1, R0, R1
        ADD     R0, R2, #-1
        RET

; Each step shifts a dividend bit from R0 into the remainder in R1, and a quotient bit into R0.
; R3 is the negated divisor, and R7 counts groups of four steps.
restoring
        STR     R7, R6, #-1
        AND     R1, R1, #0
        ADD     R7, R1, #4
steps   ADD     R1, R1, R1
        ADD     R0, R0, #0
        BRzp    #1
        ADD     R1, R1, #1
        ADD     R0, R0, R0
        ADD     R2, R1, R3
        BRn     #2
        ADD     R1, R2, #0
        ADD     R0, R0, #1
        ADD     R1, R1, R1
        ADD     R0, R0, #0
        BRzp    #1
        ADD     R1, R1, #1
        ADD     R0, R0, R0
        ADD     R2, R1, R3
        BRn     #2
        ADD     R1, R2, #0
        ADD     R0, R0, #1
        ADD     R1, R1, R1
        ADD     R0, R0, #0
        BRzp    #1
        ADD     R1, R1, #1
        ADD     R0, R0, R0
        ADD     R2, R1, R3
        BRn     #2
        ADD     R1, R2, #0
        ADD     R0, R0, #1
        ADD     R1, R1, R1
        ADD     R0, R0, #0
        BRzp    #1
        ADD     R1, R1, #1
        ADD     R0, R0, R0
        ADD     R2, R1, R3
        BRn     #2
        ADD     R1, R2, #0
        ADD     R0, R0, #1
        ADD     R7, R7, #-1
        BRp     steps
        LDR     R7, R6, #-1
        RET

; The divisor is at least 32,768, so the quotient is 0 or 1.
large_divisor
        ADD     R0, R0, #0
        BRzp    zero
        ADD     R3, R3, #1
        ADD     R3, R0, R3
        BRn     zero
        ADD     R1, R3, #0
        AND     R0, R0, #0
        ADD     R0, R0, #1
        RET
zero    ADD     R1, R0, #0
        AND     R0, R0, #0
        RET

above10 .FILL   xF800                   ; the bits of a divisor that is at least 2,048
message .STRINGZ "division by zero"
