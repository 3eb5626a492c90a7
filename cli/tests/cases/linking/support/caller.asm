; With no `main`, the program starts here. It calls a C function and then printf.
        .ORIG x3000
        AND R0, R0, #0
        ADD R0, R0, #10
        ADD R6, R6, #-1
        STR R0, R6, #0
        JSR FIB
        LEA R0, format          ; the result is already in the position of printf's second argument
        ADD R6, R6, #-1
        STR R0, R6, #0
        JSR printf
        HALT
format  .STRINGZ "fib is %d\n"
        .END
