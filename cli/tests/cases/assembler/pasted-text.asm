; expect error: use a straight quote
; expect error: use the ASCII character
; expect error: use a plain minus sign
; expect error: a comment starts with `;`
; expect errors: 4
        .ORIG x3000
        .STRINGZ “hello”
        ADD R0，R0, #1
        ADD R0, R0, #–1
        HALT // done
        .END            ; “anything” goes in a comment, 注释
