// What every random kernel is compiled with: its helpers, its buffers and the code that runs it.
//
//   PROGRAM [NUMBER...]   prints a digest of the outputs of those kernels, or of all
//   PROGRAM --words       prints every word that a kernel changed, for diff

#include <initializer_list>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;

constexpr size_t bufferBytes = 65536;
constexpr int outputBuffers = 8;
constexpr unsigned secondsPerKernel = 120;

struct Record {
  u8 tag;
  i8 bias;
  i16 count;
  float weight;
  u64 key;
};

struct Buffers {
  const char *integers, *floats, *doubles;
  char *outputs[outputBuffers];
  char *alias; // Of outputs[1].
  u64 zero;
};

extern __shared__ __align__(16) char dynamicShared[];

__host__ __device__ inline u32 scramble(u32 x) {
  x = (x + 1) * 0x9e3779b1U;
  return x ^ (x >> 15);
}

__device__ inline float canonical(float x) { return x != x ? __uint_as_float(0x7fc00000) : x; }
__device__ inline double canonical(double x) {
  return x != x ? __longlong_as_double(0x7ff8LL << 48) : x;
}

template <class T>
__device__ u32 fold(T x) {
  return sizeof(T) == 8 ? u32(x) + 3 * u32(u64(x) >> 32) : u32(x);
}
__device__ inline u32 fold(float x) { return __float_as_uint(canonical(x)); }
__device__ inline u32 fold(double x) { return fold(__double_as_longlong(canonical(x))); }

// Every bit of the value reaches even a narrow state.
template <class State, class T>
__device__ State mix(State state, T value) {
  u32 bits = fold(value);
  if (sizeof(State) < 4)
    bits += (bits >> 8) + (bits >> 16) + (bits >> 24);
  return sizeof(State) == 8 ? State(u64(state) * 33 + bits) : State(u32(state) * 33 + bits);
}

// Which operand is which matters.
template <class T>
__device__ T merge(T a, T b) {
  return mix(a, b);
}
__device__ inline float merge(float a, float b) { return a * 0.5f + b; }
__device__ inline double merge(double a, double b) { return a * 0.5 + b; }

template <class T>
__device__ T least(T a, T b) {
  return a < b ? a : b;
}
template <class T>
__device__ T greatest(T a, T b) {
  return a < b ? b : a;
}
// The lanes that are switched off here would divide by zero.
template <class T>
__device__ T quotient(T a, T b) {
  return b > 0 ? T(a / b) : a;
}
template <class T>
__device__ T modulo(T a, T b) {
  return b > 0 ? T(a % b) : b;
}
// A GPU defines these for all operands. As functions, they are not folded by the rules of C++.
template <class T>
__device__ T shiftLeft(T a, u32 count) {
  return T(a << count);
}
template <class T>
__device__ T shiftRight(T a, u32 count) {
  return T(a >> count);
}
template <class T, class Float>
__device__ T saturate(Float x) {
  return T(x);
}

struct Case {
  void (*kernel)(Buffers, int, int, int);
  dim3 grid, block;
  int parameters[3];
  size_t dynamicSharedBytes;
  bool prefersAllocations;
};

// Host memory, which Heddle's kernels can reach, so that a stray lane at either end faults.
inline char *guardedMemory() {
  void *range = mmap(nullptr, 3 * bufferBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *buffer = static_cast<char *>(range) + bufferBytes;
  if (range == MAP_FAILED || mprotect(buffer, bufferBytes, PROT_READ | PROT_WRITE) != 0)
    return nullptr;
  // The checker allows only the host's memory that the device knows.
  const bool isChecked = getenv("HEDDLE_CHECK") != nullptr;
  return !isChecked || cudaHostRegister(buffer, bufferBytes, 0) == cudaSuccess ? buffer : nullptr;
}

// Only of the device's own allocations can a specialised kernel know that they lie apart.
inline char *allocatedMemory() {
  char *buffer = nullptr;
  return cudaMallocManaged(&buffer, bufferBytes) == cudaSuccess ? buffer : nullptr;
}

[[noreturn]] inline void fail(const char *cause) {
  fprintf(stderr, "%s\n", cause);
  exit(1);
}

template <class T, class Value>
char *filled(char *buffer, Value value) {
  if (!buffer)
    fail("no memory for a buffer");
  for (u32 i = 0; i < bufferBytes / sizeof(T); ++i)
    reinterpret_cast<T *>(buffer)[i] = T(value(scramble(scramble(i))));
  return buffer;
}

inline u32 anyInteger(u32 random) {
  const u32 edges[] = {0, 1, 0x7fffffff, 0x80000000, 0xffffffff, random >> 28};
  return random % 32 < 6 ? edges[random % 32] : random;
}

inline double anyReal(u32 random) {
  const double edges[] = {0.0, -0.0, 1e-40, 5e9, -3e19, __builtin_inf(), __builtin_nan("")};
  return random % 128 < 7 ? edges[random % 128] : i32(random) / 1.7e7;
}

// Small whole floats: sums of them are exact, whatever their order.
inline u32 firstOutput(u32 random) { return random % 251; }

struct Digests {
  u64 of[outputBuffers];
};

class Runner {
public:
  explicit Runner(char *(*memory)())
      : buffers{filled<u32>(memory(), anyInteger), filled<float>(memory(), anyReal),
                filled<double>(memory(), anyReal)},
        initial(filled<float>(memory(), firstOutput)) {
    for (char *&output : buffers.outputs)
      output = filled<float>(memory(), firstOutput);
    buffers.alias = buffers.outputs[1];
  }

  // Ends the program if the launch fails.
  Digests launch(const Case &test) {
    for (char *output : buffers.outputs)
      memcpy(output, initial, bufferBytes);
    alarm(secondsPerKernel);
    test.kernel<<<test.grid, test.block, test.dynamicSharedBytes>>>(
        buffers, test.parameters[0], test.parameters[1], test.parameters[2]);
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess)
      error = cudaDeviceSynchronize();
    if (error != cudaSuccess)
      fail(cudaGetErrorName(error));

    Digests digests{};
    forEachChange([&](int output, size_t at, u32 word) {
      u64 &digest = digests.of[output];
      digest = (digest ^ (digest >> 29) ^ word ^ (at << 32)) * 0x9e3779b97f4a7c15ULL;
    });
    return digests;
  }

  template <class Visit>
  void forEachChange(Visit visit) const {
    constexpr size_t step = 256;
    for (int output = 0; output < outputBuffers; ++output) {
      const char *now = buffers.outputs[output];
      for (size_t start = 0; start < bufferBytes; start += step) {
        if (memcmp(now + start, initial + start, step) == 0)
          continue;
        for (size_t at = start; at < start + step; at += sizeof(u32))
          if (const u32 word = *(const u32 *)(now + at); word != *(const u32 *)(initial + at))
            visit(output, at, word);
      }
    }
  }

private:
  Buffers buffers;
  const char *initial;
};

inline int run(int argc, char **argv, std::initializer_list<Case> cases) {
  const bool words = argc > 1 && strcmp(argv[1], "--words") == 0;
  const bool all = argc == 1 || words;
  const char *tuning = getenv("HEDDLE_TUNE");
  const bool races = tuning && strstr(tuning, "race");
  const bool specialises = races || (tuning && strstr(tuning, "fix"));
  // A grid has too few blocks for each variant in a race to get one.
  const int launches = races ? 16 : 1;

  Runner guarded(guardedMemory), allocated(allocatedMemory);
  for (size_t place = 0; place < (all ? cases.size() : argc - 1); ++place) {
    const Case &test = cases.begin()[all ? place : strtoul(argv[place + 1], nullptr, 10)];
    Runner &runner = specialises && test.prefersAllocations ? allocated : guarded;
    const Digests digests = runner.launch(test);
    for (int launch = 1; launch < launches; ++launch)
      if (const Digests again = runner.launch(test); memcmp(&again, &digests, sizeof again) != 0)
        fail("launches that disagree");

    printf("digest");
    if (words)
      runner.forEachChange([](int output, size_t at, u32 word) {
        printf("\noutputs[%d] + %zu: %08x", output, at, word);
      });
    else
      for (const u64 digest : digests.of)
        printf(" %016llx", digest);
    printf("\n");
    fflush(stdout);
  }
  return 0;
}
