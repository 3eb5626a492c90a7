; expect error: has no instructions or data
        .ORIG x3000
START
        .END
