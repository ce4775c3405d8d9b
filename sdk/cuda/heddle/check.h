/* Annotations that let `heddle check` see the blocks of a program's own memory pool. They do
 * nothing outside the checker, and are for host code in C or C++, with CUDA or OpenCL.
 *
 * Other compilers than Heddle's drop them, unless HEDDLE_ANNOTATIONS is defined as 1. A project may
 * keep a copy of this file. */

#ifndef HEDDLE_CHECK_H
#define HEDDLE_CHECK_H

#include <stddef.h>

#if !defined(HEDDLE_ANNOTATIONS) && defined(__HEDDLE__)
#define HEDDLE_ANNOTATIONS 1
#endif

#if defined(HEDDLE_ANNOTATIONS) && HEDDLE_ANNOTATIONS
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* The checker has been loaded by the time that there is memory to annotate. */
#define __HEDDLE_ANNOTATE(name, parameters, arguments)                                             \
  do {                                                                                             \
    void *__library =                                                                              \
        getenv("HEDDLE_CHECK") ? dlopen("libheddle-check.so", RTLD_LAZY | RTLD_NOLOAD) : NULL;     \
    void *__symbol = __library ? dlsym(__library, name) : NULL;                                    \
    void(*__function) parameters;                                                                  \
    memcpy(&__function, &__symbol, sizeof __function);                                             \
    if (__function)                                                                                \
      __function arguments;                                                                        \
    if (__library)                                                                                 \
      dlclose(__library);                                                                          \
  } while (0)
#else
#define __HEDDLE_ANNOTATE(name, parameters, arguments) ((void)0)
#endif

/* The pool has handed out `bytes` at `block`, which have no value yet. From the first such call,
 * kernels may access only the blocks of the allocation that holds it. `name` may be null. */
static inline void heddleAnnotateAllocate(const void *block, size_t bytes, const char *name) {
  (void)block, (void)bytes, (void)name;
  __HEDDLE_ANNOTATE("heddleCheckAllocated", (const void *, size_t, const char *),
                    (block, bytes, name));
}

/* The block has gone back to its pool. Commands that are already queued may still use it. */
static inline void heddleAnnotateFree(const void *block) {
  (void)block;
  __HEDDLE_ANNOTATE("heddleCheckFreed", (const void *), (block));
}

/* These bytes have values, though the checker has not seen them written. */
static inline void heddleAnnotateWritten(const void *address, size_t bytes) {
  (void)address, (void)bytes;
  __HEDDLE_ANNOTATE("heddleCheckWritten", (const void *, size_t), (address, bytes));
}

#undef __HEDDLE_ANNOTATE

#endif
