// A benchmark's inputs, launches and expected results, stated once for CUDA and for OpenCL.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <cuda_runtime.h>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

struct _cl_command_queue;
struct _cl_mem;

namespace bench {

using Bytes = std::vector<std::byte>;

template <class T>
Bytes bytesOf(const T *values, std::size_t count) {
  const auto *first = reinterpret_cast<const std::byte *>(values);
  return {first, first + count * sizeof(T)};
}

template <class To, class From>
std::vector<To> converted(const std::vector<From> &values) {
  return {values.begin(), values.end()};
}

/// A buffer's numbers, where T is a number of any type, or a structure of floats.
template <class T>
std::vector<double> numbersOf(const Bytes &bytes) {
  using Number = std::conditional_t<std::is_convertible_v<T, float>, T, float>;
  using Plain = std::conditional_t<std::is_arithmetic_v<Number>, Number, float>;
  const auto *first = reinterpret_cast<const Number *>(bytes.data());
  std::vector<double> numbers(bytes.size() / sizeof(Number));
  std::transform(first, first + numbers.size(), numbers.begin(),
                 [](Number number) { return static_cast<Plain>(number); });
  return numbers;
}

struct Tolerance {
  /// The error allowed in a floating-point number, as a share of 1 + its magnitude.
  double error = 1e-5;
  /// The share of elements that may be wrong, where rounding decides a branch.
  double outliers = 0;
  /// The error allowed in an integer.
  double units = 0;
  bool unordered = false;
};

struct Buffer {
  enum class Role : std::uint8_t { Input, Output, Updated };
  Role role;
  Bytes initial;
  Bytes expected;
  std::vector<double> (*numbers)(const Bytes &) = nullptr;
  Tolerance tolerance;
  /// If not 0, this is a picture of RGBA bytes with so many in a row.
  std::size_t width = 0;

  [[nodiscard]] std::size_t pitch() const { return 4 * width; }
  [[nodiscard]] std::size_t height() const { return initial.size() / pitch(); }
};

template <class T>
struct Handle {
  std::size_t buffer;

  template <class Other>
  [[nodiscard]] Handle<Other> as() const {
    return {buffer};
  }
};

struct Picture {
  std::size_t buffer;
};

/// A buffer or a value.
struct Argument {
  std::optional<std::size_t> buffer;
  Bytes value;
};

struct Launch {
  const void *function;
  std::string name;
  dim3 grid, block;
  std::vector<Argument> arguments;
};

/// The CUDA kernel, and the name of its twin.
#define TWINS(kernel) kernel, #kernel

class Workload {
public:
  std::vector<Buffer> buffers;
  std::vector<Launch> launches;
  /// How often a run makes the launches, before its one wait.
  int repeats = 1;
  /// In place of launches, a call of an OpenCL library with the queue and the buffers.
  std::function<void(_cl_command_queue *, const std::vector<_cl_mem *> &)> library;
  /// The floating-point operations that the source names, where they matter beside its accesses.
  /// A division or a maths function counts as one.
  double flops = 0;
  bool inDouble = false;

  template <class T>
  Handle<const T> input(const std::vector<T> &values) {
    buffers.push_back({Buffer::Role::Input, bytesOf(values.data(), values.size()), {}, {}, {}});
    return {buffers.size() - 1};
  }

  /// A texture with normalised coordinates, a linear filter and clamped borders, or an image.
  Picture picture(const std::vector<unsigned char> &rgba, std::size_t width) {
    const std::size_t buffer = input(rgba).buffer;
    buffers[buffer].width = width;
    return {buffer};
  }

  /// Starts out as NaNs, so that an element that is never written is wrong.
  template <class T>
  Handle<T> output(const std::vector<T> &expected, Tolerance tolerance = {}) {
    const Bytes poison(expected.size() * sizeof(T), std::byte{0xff});
    return checked(Buffer::Role::Output, poison, expected, tolerance);
  }

  /// Gets its initial values back before each run.
  template <class T>
  Handle<T> updated(const std::vector<T> &initial, const std::vector<T> &expected,
                    Tolerance tolerance = {}) {
    const Bytes bytes = bytesOf(initial.data(), initial.size());
    return checked(Buffer::Role::Updated, bytes, expected, tolerance);
  }

  template <class... Parameters, class... Values>
  void launch(void (*kernel)(Parameters...), const char *name, dim3 grid, dim3 block,
              Values... values) {
    launches.push_back({reinterpret_cast<const void *>(kernel),
                        name,
                        grid,
                        block,
                        {argument<Parameters>(values)...}});
  }

  /// The same numbers in every process.
  unsigned random() {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<unsigned>(state >> 32);
  }

  std::vector<float> floats(std::size_t count, float low = -1, float high = 1) {
    std::vector<float> values(count);
    for (float &value : values)
      value = low + (high - low) * static_cast<float>(random() >> 8) * 0x1p-24F;
    return values;
  }

  /// From 0 to below the limit.
  std::vector<int> integers(std::size_t count, unsigned limit) {
    std::vector<int> values(count);
    for (int &value : values)
      value = static_cast<int>(std::uint64_t{random()} * limit >> 32);
    return values;
  }

private:
  std::uint64_t state = 1;

  template <class T>
  Handle<T> checked(Buffer::Role role, const Bytes &initial, const std::vector<T> &expected,
                    Tolerance tolerance) {
    if (std::is_integral_v<T>)
      tolerance.error = 0;
    buffers.push_back(
        {role, initial, bytesOf(expected.data(), expected.size()), numbersOf<T>, tolerance});
    return {buffers.size() - 1};
  }

  template <class Parameter, class T>
  static Argument argument(Handle<T> handle) {
    static_assert(std::is_convertible_v<T *, Parameter>);
    return {handle.buffer, {}};
  }

  template <class Parameter>
  static Argument argument(Picture picture) {
    static_assert(std::is_same_v<Parameter, cudaTextureObject_t>);
    return {picture.buffer, {}};
  }

  template <class Parameter>
  static Argument argument(Parameter value) {
    return {std::nullopt, bytesOf(&value, 1)};
  }
};

/// What limits a kernel. Those that compute are also run on one and on two workers.
enum class Bound : std::uint8_t { Memory, Compute, Launch };

/// Defining one adds it to the list. It has its file's name, which its twin's file shares.
struct Benchmark {
  Benchmark(Bound bound, void (*describe)(Workload &), const char *file = __builtin_FILE());
  static std::vector<const Benchmark *> &all();

  Bound bound;
  void (*describe)(Workload &);
  const char *file;
};

inline int blocksFor(int threads, int blockSize) { return (threads + blockSize - 1) / blockSize; }

/// Square matrices by rows, and their product.
struct MatrixProduct {
  MatrixProduct(Workload &work, int n);
  Handle<const float> a{}, b{};
  Handle<float> c{};
};

} // namespace bench
