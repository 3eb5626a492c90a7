/* The 0/1 knapsack problem, by dynamic programming over one row. */
#include <stdio.h>

int best[301];

int larger(int a, int b) { return a > b ? a : b; }

int main() {
    int item, room, weight, worth;
    weight = 7;
    worth = 11;
    for (item = 0; item < 60; item++) {
        weight = (weight * 5 + 3) % 41 + 1;
        worth = (worth * 7 + item) % 97;
        for (room = 300; room >= weight; room--)
            best[room] = larger(best[room], best[room - weight] + worth);
    }
    printf("%d\n", best[300]);
    return 0;
}
