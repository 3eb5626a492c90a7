; expect error: `UDIV` needs complx's plug-in `lc3_udiv`
; expect error: `MUL` needs complx's plug-in `lc3_multiply`
; expect errors: 3
; expect warning: complx's plug-in `lc3_udiv` is not loaded
;@plugin filename=lc3_udiv vector=x80
;@plugin filename=lc3_multiply
.ORIG x3000
UDIV
AGAIN UDIV
MUL R0, R0, R1
BRp AGAIN
HALT
.END
