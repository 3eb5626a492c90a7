// string.h and ctype.h.
#include <ctype.h>
#include <stdio.h>
#include <string.h>

int sign(int n) { return (n > 0) - (n < 0); }

int main(void) {
    char text[32] = "hello";
    strncat(strcat(text, ", "), "world!!!", 6);
    printf("%s %d\n", text, (int)strlen(text));
    printf("%s|%s|%s|%s\n", strchr(text, 'o'), strrchr(text, 'o'), strstr(text, "lo,"), strpbrk(text, "!w"));
    printf("%d %d %d %d\n", !strchr(text, 'z'), !*strchr(text, 0), !strstr("ab", "abc"), (int)strcspn(text, " "));
    printf("%d %d %d %d\n", sign(strcmp("a", "ab")), sign(strcmp("b", "ab")), strncmp("abc", "abd", 2),
           sign(memcmp("a\0b", "a\0c", 3)));
    memmove(text + 2, text, 5);
    memmove(text + 7, text + 8, 6);
    puts(text);
    strncpy(memset(text, '#', 8), "ab", 4);
    printf("%d %c\n", text[3], text[4]);
    for (char *word = strtok(strdup(" a,,b c "), ", "); word; word = strtok(NULL, ", ")) printf("<%s>", word);
    putchar('\n');

    int (*classes[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                             islower, isprint, ispunct, isspace, isupper, isxdigit};
    for (int i = 0; i < 12; i++) {
        int sum = 0;
        for (int c = EOF; c < 256; c++) sum += classes[i](c) ? c : 0;
        printf("%d ", sum);
    }
    printf("%c%c%c\n", toupper('a'), tolower('Z'), toupper('{'));

    char key[4] = "old";
    printf("%zu %zu %s ", strxfrm(NULL, "ab", 0), strxfrm(key, "abcd", 4), key);
    printf("%zu %s\n", strxfrm(key, "abc", 4), key);
}

// expect output: "hello, world! 13\n"
// expect output: "o, world!|orld!|lo, world!|world!\n"
// expect output: "1 1 1 6\n"
// expect output: "-1 1 0 -1\n"
// expect output: "hehelloorld!\n"
// expect output: "0 #\n"
// expect output: "<a><b><c>\n"
// expect output: "5387 4862 41 623 525 7473 2847 7505 2086 87 2015 1527 Az{\n"
// expect output: "2 4 old 3 abc\n"
