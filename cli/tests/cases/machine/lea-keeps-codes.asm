; expect output: "3"
        .ORIG x3000
        AND R1, R1, #0
        LEA R0, S
        BRnp E
        PUTS
E       HALT
S       .STRINGZ "3"
        .END
