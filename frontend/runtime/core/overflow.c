/* The checks that --check-overflow calls before each signed operation. They return if the result
   is representable, and otherwise abort with the operands. */
#include <limits.h>
#include <lc3/runtime.h>

static char message[72], *message_end;

static void append_text(const char *text) {
    while (*text) *message_end++ = *text++;
    *message_end = 0;
}

static void append_number(long number) {
    static const unsigned long powers[] = {1000000000, 100000000, 10000000, 1000000, 100000,
                                           10000,      1000,      100,      10,      1};
    unsigned long rest = number < 0 ? 0 - (unsigned long)number : number;
    if (number < 0) append_text("-");
    int index = 0;
    while (index < 9 && rest < powers[index]) index++;
    for (; index < 10; index++, message_end++)
        for (*message_end = '0'; rest >= powers[index]; rest -= powers[index]) ++*message_end;
}

static _Noreturn void report_overflow(long left, const char *operator, long right, const char *type) {
    message_end = message;
    append_text("signed overflow: ");
    append_number(left);
    append_text(operator);
    append_number(right);
    append_text(" does not fit in ");
    append_text(type);
    __fail(message);
}

void __check_int_add(int left, int right) {
    int sum = (unsigned)left + right;
    if (left < 0 ? right < 0 && sum >= 0 : right >= 0 && sum < 0)
        report_overflow(left, " + ", right, "int");
}

void __check_int_subtract(int left, int right) {
    int difference = (unsigned)left - right;
    if (left < 0 ? right >= 0 && difference >= 0 : right < 0 && difference < 0)
        report_overflow(left, " - ", right, "int");
}

void __check_int_multiply(int left, int right) {
    long product = (long)left * right;
    if (product != (int)product) report_overflow(left, " * ", right, "int");
}

void __check_int_divide(int left, int right) {
    if (left == INT_MIN && right == -1) report_overflow(left, " / ", right, "int");
}

void __check_long_add(long left, long right) {
    long sum = (unsigned long)left + right;
    if (left < 0 ? right < 0 && sum >= 0 : right >= 0 && sum < 0)
        report_overflow(left, " + ", right, "long");
}

void __check_long_subtract(long left, long right) {
    long difference = (unsigned long)left - right;
    if (left < 0 ? right >= 0 && difference >= 0 : right < 0 && difference < 0)
        report_overflow(left, " - ", right, "long");
}

void __check_long_multiply(long left, long right) {
    if (!left || (left == (int)left && right == (int)right)) return;
    long product = (unsigned long)left * right;
    if (left == -1 ? right == LONG_MIN : product / left != right)
        report_overflow(left, " * ", right, "long");
}

void __check_long_divide(long left, long right) {
    if (left == LONG_MIN && right == -1) report_overflow(left, " / ", right, "long");
}
