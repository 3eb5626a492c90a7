; expect warning: runs over several lines that look like code
        .ORIG x3000
        HALT
        .STRINGZ "one
        PUTS                    ; prints "
        .END
