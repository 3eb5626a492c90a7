// Three levels of nesting, with calls between siblings: static links differ from dynamic links.
// `step` calls its parent's sibling `record`, whose static link is `survey`'s record, not `walk`'s.
// Compare `lc3 bench --schemes -O0 siblings.c`: a display saves a load on each distant access.
// expect output: "100 samples, total 14850\n"
#include <stdio.h>

void survey(int scale) {
    int count = 0, total = 0;
    void record(int sample) {
        count++;
        total += sample;
    }
    void walk(int length) {
        int position = 0;
        int measure(void) {
            int sample = 0;
            for (int i = 0; i < scale; i++) sample += position;
            return sample;
        }
        void step(void) {
            record(measure());
            position++;
        }
        while (position < length) step();
    }
    walk(100);
    printf("%d samples, total %d\n", count, total);
}

int main(void) { survey(3); }
