; Commas, colons, case and the space before a directive are all optional.
; expect words: xF025 x1021 x1021 x1021 x3400 x3001 x3002 x3004 x0FFA
; expect warnings: 0
.orig x3000
halt;no space
my-loop ADD R0,R0,1
_two:	add r0 r0 #1
three :Add R0 , R0 ,#1
NAME.FILL x3400
  .Fill my-loop
a: b: .fill _TWO
.FILL name
brNZP three
