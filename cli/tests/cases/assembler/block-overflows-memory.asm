; expect error: runs past xFFFF
        .ORIG xFFFE
        .STRINGZ "ab"
        .END
