// inttypes.h, and the environment and multibyte functions of stdlib.h. The expected output is glibc's.
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>
#include <time.h>

int main(void) {
    char *end, text[4] = "xyz";
    wchar_t wide[4], *wide_end;
    imaxdiv_t result = imaxdiv(strtoimax(" -70000!", &end, 10), 3);
    printf("%" PRIdMAX " %" PRIdMAX " %s %" PRIxMAX " %" PRIuLEAST8 "\n", imaxabs(result.quot),
           result.rem, end, strtoumax("0x12345", NULL, 0), (uint_least8_t)200);
    printf("%zu ", mbstowcs(wide, "17z", 4));
    printf("%jd ", wcstoimax(wide, &wide_end, 8));
    printf("%zu ", wcstombs(text, wide, 2));
    printf("%c %s %d %d\n", *wide_end, text, mblen("a", 1), mblen("", 1));
    printf("%d %s %Lg\n", !getenv("UNDEFINED_NAME"), setlocale(LC_ALL, NULL), strtold("2.5", NULL));
    strtof("nan(1_a)b", &end), printf("%s ", end);
    strtof("nan(1 )", &end), printf("%s ", end);
    strtof("infinite", &end), puts(end);
    return difftime(5, 7) != (ssize_t)-2;
}

// expect output: "23333 -1 ! 12345 200\n"
// expect output: "3 15 2 z 17z 1 0\n"
// expect output: "1 C 2.5\n"
// expect output: "b (1 ) inite\n"
// expect warnings: 0
