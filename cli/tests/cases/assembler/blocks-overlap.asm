; expect error: the blocks at x3000 and x3002 overlap from x3002 to x3003
        .ORIG x3000
        .BLKW 4
        .ORIG x3002
        .BLKW 8
        .END
