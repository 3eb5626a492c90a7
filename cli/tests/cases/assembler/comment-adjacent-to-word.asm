; expect error: a comment starts with `;`
; expect errors: 2
        .ORIG x3000
        OUT/*show*/
        HALT//done
