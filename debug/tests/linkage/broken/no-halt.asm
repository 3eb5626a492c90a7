; The main program falls through into a subroutine.
        .ORIG x3000
        JSR WORK

WORK    ADD R0, R0, #1
        RET                     ; fault: no call
        .END
