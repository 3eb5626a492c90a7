/* Counts the permutations of a word in which no letter is directly followed by its successor. */
#include <stdio.h>

char word[8];

void swap(char *a, char *b) {
    char held;
    held = *a;
    *a = *b;
    *b = held;
}

int is_scattered(char *text) {
    for (; text[1]; text++)
        if (text[1] == text[0] + 1) return 0;
    return 1;
}

int permute(char *rest) {
    char *pick;
    int count;
    if (!*rest) return is_scattered(word);
    count = 0;
    for (pick = rest; *pick; pick++) {
        swap(rest, pick);
        count += permute(rest + 1);
        swap(rest, pick);
    }
    return count;
}

int main() {
    int i;
    for (i = 0; i < 7; i++) word[i] = 'a' + i;
    printf("%d\n", permute(word));
    return 0;
}
