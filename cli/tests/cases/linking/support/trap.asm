; A trap routine that doubles R0.
        .ORIG x0040
        .FILL double
        .END
        .ORIG x1000
double  ADD R0, R0, R0
        RTI
        .END
