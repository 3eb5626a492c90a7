/* Non-local jumps. longjmp may unwind resident and paged-out frames, but not out of a coroutine. */
#ifndef __SETJMP_H
#define __SETJMP_H

typedef int jmp_buf[25];

int *__save_scope(jmp_buf __buffer);
int __setjmp(int *__buffer);

#define setjmp(buffer) __setjmp(__save_scope(buffer))
_Noreturn void longjmp(jmp_buf __buffer, int __value);

#endif
