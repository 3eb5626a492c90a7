/* Symmetric coroutines: any one can resume any other, and each has a stack of its own. */
#ifndef __COROUTINE_H
#define __COROUTINE_H

typedef struct __coroutine coroutine;

/* Returns a coroutine that runs `entry` when it is first resumed, or null if its stack cannot be
   allocated. */
__attribute__((makes_stack)) coroutine *co_create(int (*__entry)(int), unsigned __stack_words);

/* Suspends the caller and resumes `target`, which receives `value` as the argument of its entry
   function or the result of its pending co_resume. The result of an entry function goes to the
   coroutine that last resumed it. */
int co_resume(coroutine *__target, int __value);

/* Returns the running coroutine. The main program is also a coroutine. */
coroutine *co_self(void);

/* Returns whether the entry function of `target` has returned. */
int co_done(const coroutine *__target);

/* Frees a coroutine that is finished or suspended. */
void co_free(coroutine *__target);

#endif
