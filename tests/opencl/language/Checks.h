// Kernels that check themselves. CHECK(condition) records the line of one that fails.

#pragma once

#include "Harness.h"

namespace harness {

/// Runs `kernel void test(CHECKS)` in two groups of 24, so that some lanes are idle. There `id` is
/// the global index, and `one` is a 1 that no compiler can know.
inline void expectChecksHold(const std::string &source, const std::string &options = "") {
  constexpr size_t items = 48;
  const Program program = build(R"(
#define CHECKS global int *failed, global int *made, int one
#define id ((int)get_global_id(0))
#define CHECK(...) (made[id] = 1, failed[id] = (__VA_ARGS__) ? failed[id] : __LINE__)
#line 1
)" + source,
                                options + " -Werror");
  const Buffer<int> failed(items);
  const Buffer<int> made(items);
  run(program, "test", {.global = {items}, .local = {items / 2}}, failed, made, 1);
  EXPECT_THAT(failed.read(), testing::Each(0)) << "these are the lines of the checks";
  EXPECT_THAT(made.read(), testing::Each(1));
}

} // namespace harness
