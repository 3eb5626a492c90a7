// for by_ dynamic generic(
#include <linkage.h>

// for main(
#include <stdio.h>

unsigned checksum;

void mix_word(unsigned word) { checksum = checksum + checksum + (checksum >= 0x8000u) + word; }
void mix(unsigned long value) { mix_word(value), mix_word(value >> 16); }

int report(void) {
    for (int shift = 12; shift >= 0; shift -= 4) putchar("0123456789ABCDEF"[checksum >> shift & 15]);
    putchar('\n');
    return 0;
}

// for clamp_float(
float clamp_float(float x) { return x > -2e9f && x < 2e9f ? x : 1; }

// for bits(
unsigned long bits(float x) {
    union { float real; unsigned long bits; } both = {x};
    return x == x ? both.bits : 1;
}

// for difference(
#include <stdarg.h>

long difference(int first, ...) {
    va_list rest;
    va_start(rest, first);
    long result = va_arg(rest, long) - first;
    result -= va_arg(rest, int);
    va_end(rest);
    return result;
}

// for descend(
int descend(int frames, int (*callee)(int), int depth) {
    return frames ? descend(frames - 1, callee, depth) ^ frames : callee(depth);
}

// for return_pointer(
unsigned *return_pointer(unsigned *pointer) { return pointer; }

// for store_pointer(
void store_pointer(unsigned **target, unsigned *pointer) { *target = pointer; }

// for increment_hidden(
int increment_hidden(int frames, unsigned (*decode)(void)) {
    return frames ? increment_hidden(frames - 1, decode) ^ frames : ++*(unsigned *)decode();
}

// for expose_cast(
unsigned expose_cast(unsigned *pointer) { return (unsigned)pointer; }

// for pun) expose_union(
union pun { unsigned *pointer, number; };

unsigned expose_union(unsigned *pointer) {
    union pun pun;
    pun.pointer = pointer;
    return pun.number;
}

// for expose_memcpy(
#include <string.h>

unsigned expose_memcpy(unsigned *pointer) {
    unsigned number;
    memcpy(&number, &pointer, sizeof number);
    return number;
}

// for expose_bytes(
unsigned expose_bytes(unsigned *pointer) { return *(unsigned char *)&pointer; }

// for expose_text(
#include <stdlib.h>

unsigned expose_text(unsigned *pointer) {
    char text[8];
    sprintf(text, "%p", (void *)pointer);
    return strtoul(text, NULL, 16);
}

// for encode_xor(
unsigned masked;

void encode_xor(unsigned number) { masked = number ^ 0x5A5A; }
unsigned decode_xor(void) { return masked ^ 0x5A5A; }

// for encode_offset(
unsigned offset;

void encode_offset(unsigned number) { offset = number - (unsigned)&offset; }
unsigned decode_offset(void) { return (unsigned)&offset + offset; }

// for encode_bitwise(
unsigned copied_bits;

void encode_bitwise(unsigned number) {
    copied_bits = 0;
    for (unsigned bit = 1; bit; bit += bit)
        if (number & bit) copied_bits += bit;
}

unsigned decode_bitwise(void) { return copied_bits; }

// for encode_table(
char letters[4];

void encode_table(unsigned number) {
    for (int i = 4; i--; number /= 16) letters[i] = "abcdefghijklmnop"[number % 16];
}

unsigned decode_table(void) {
    unsigned number = 0;
    for (int i = 0; i < 4; i++) number = number * 16 + (letters[i] - 'a');
    return number;
}

// for attempt( throw(
#include <setjmp.h>

jmp_buf *handler;

void throw(void) { if (handler) longjmp(*handler, 1); }

int attempt(int (*callee)(int), int depth) {
    jmp_buf here, *outer = handler;
    volatile int result = -1;
    handler = &here;
    if (setjmp(here) == 0) result = callee(depth);
    handler = outer;
    return result;
}

// for next( yield(
#include <coroutine.h>

coroutine *consumer;

void yield(int item) { if (consumer) mix(co_resume(consumer, item)); }

int next(coroutine *source, int reply) {
    coroutine *outer = consumer;
    consumer = co_self();
    int item = co_resume(source, reply);
    consumer = outer;
    return item;
}

