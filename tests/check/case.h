// What every case may use.

#pragma once

#include <stdio.h>
#include <stdlib.h>

#ifdef MENDED
#define FAULTY(faulty, mended) mended
#else
#define FAULTY(faulty, mended) faulty
#endif
// Statements that only the faulty program has, or only its twin.
#define MARRED_BY(...) FAULTY((__VA_ARGS__), (void)0)
#define MENDED_BY(...) FAULTY((void)0, (__VA_ARGS__))

#define REQUIRE(...)                                                                               \
  ((__VA_ARGS__) ? (void)0 : (printf("line %d: %s\n", __LINE__, #__VA_ARGS__), exit(3)))
