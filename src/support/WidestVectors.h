// Heddle's own loops, as code for the widest vectors that the CPU has.

#pragma once

/// Before a function that is no template: it is compiled for each level, and the loader picks one.
#ifdef __x86_64__
#define HEDDLE_FOR_EACH_CPU [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define HEDDLE_FOR_EACH_CPU
#endif

namespace heddle {

#ifdef __x86_64__

template <auto function, typename... Arguments>
[[gnu::target("avx512f,avx512dq,bmi2"), gnu::flatten]] void withAvx512(Arguments &...arguments) {
  function(arguments...);
}

template <auto function, typename... Arguments>
[[gnu::target("avx2,bmi2"), gnu::flatten]] void withAvx2(Arguments &...arguments) {
  function(arguments...);
}

#endif

/// As HEDDLE_FOR_EACH_CPU, for one call and all that can be inlined into it.
template <auto function, typename... Arguments>
void withWidestVectors(Arguments &...arguments) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq"))
    return withAvx512<function>(arguments...);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
    return withAvx2<function>(arguments...);
#endif
  function(arguments...);
}

} // namespace heddle
