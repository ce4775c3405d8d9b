// A cuBLAS call on its way into the handle's stream, and its options as BLAS spells them.

#pragma once

#include "api/cudacore/MathLibrary.h"

#include <cublas_api.h>

#include <climits>
#include <complex>

namespace heddle::cublas {

using cuda::require;
using cuda::required;
using cuda::requireUpTo;
using cuda::valueOf;
using cuda::library::Work;

template <typename Body>
cublasStatus_t entry(const Body &body) noexcept {
  return cuda::library::entry<cublasStatus_t>(
      {CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_NOT_INITIALIZED,
       CUBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_EXECUTION_FAILED, CUBLAS_STATUS_NOT_SUPPORTED},
      body);
}

/// For what cuBLAS itself does not offer. Programs probe for that, so there is no message.
inline void requireSupported(bool condition) {
  if (!condition)
    throw cuda::library::Refused<cublasStatus_t>{CUBLAS_STATUS_NOT_SUPPORTED};
}

struct Handle {
  using Table = cuda::library::Handles<Handle, CUBLAS_STATUS_NOT_INITIALIZED>;
  [[nodiscard]] static std::shared_ptr<Handle> find(const void *handle) {
    return Table::find(reinterpret_cast<std::uintptr_t>(handle));
  }

  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointerMode = CUBLAS_POINTER_MODE_HOST;
  // These change no result.
  cublasAtomicsMode_t atomicsMode = CUBLAS_ATOMICS_NOT_ALLOWED;
  cublasMath_t mathMode = CUBLAS_DEFAULT_MATH;
  int smCountTarget = 0;
};

enum class Op : char { None = 'N', Transpose = 'T', Adjoint = 'C' };
enum class Fill : char { Lower = 'L', Upper = 'U' };
enum class Side : char { Left = 'L', Right = 'R' };
enum class Diagonal : char { Stored = 'N', Unit = 'U' };

[[nodiscard]] inline Op operationOf(int value) {
  require(value >= CUBLAS_OP_N && value <= CUBLAS_OP_C);
  return std::array{Op::None, Op::Transpose, Op::Adjoint}[value];
}

/// OpenBLAS counts in int.
[[nodiscard]] inline int narrow(std::int64_t value) {
  if (value <= INT_MIN || value > INT_MAX)
    unsupported("a size or step of 2^31 or more in cuBLAS", "split the call");
  return static_cast<int>(value);
}

inline void requireSizes(auto... sizes) { require(((sizes >= 0) && ...)); }
inline void requireSteps(auto... steps) { require(((steps != 0) && ...)); }
inline void requireLeading(std::int64_t ld, std::int64_t rows) {
  require(ld >= std::max<std::int64_t>(rows, 1));
}

template <typename T>
using RealOf = decltype(std::real(T()));
template <typename T>
inline constexpr bool isComplex = !std::is_same_v<T, RealOf<T>>;

template <typename T>
[[nodiscard]] T conjugate(T value) {
  if constexpr (isComplex<T>)
    return std::conj(value);
  else
    return value;
}

// Operands for Work::declare. What a pointer to const points to is read, and the rest is written.

template <typename T>
[[nodiscard]] device::Operand columnsOf(T *data, std::int64_t rows, std::int64_t columns,
                                        std::int64_t ld, std::size_t elementBytes = sizeof(T)) {
  const auto count = [](std::int64_t size) { return std::size_t(std::max<std::int64_t>(size, 0)); };
  return {std::is_const_v<T> ? device::Operand::Use::Read : device::Operand::Use::Write,
          data,
          {count(rows) * elementBytes, data != nullptr ? count(columns) : 0},
          {std::abs(ld) * elementBytes}};
}

template <typename T>
[[nodiscard]] device::Operand vectorOf(T *data, std::int64_t n, int step = 1) {
  return columnsOf(data, 1, n, step);
}

template <typename T>
[[nodiscard]] device::Operand packedOf(T *data, std::int64_t n) {
  return vectorOf(data, n * (n + 1) / 2);
}

template <typename T>
[[nodiscard]] device::Operand batchOf(T *const *items, int rows, int columns, int ld, int count) {
  device::Operand operand =
      columnsOf(reinterpret_cast<T *>(const_cast<T **>(items)), rows, columns, ld);
  operand.extent.slices = count;
  operand.isIndirect = true;
  return operand;
}

template <typename T>
[[nodiscard]] device::Operand batchOf(std::array<T *, 1> item, int rows, int columns, int ld,
                                      int /*count*/) {
  return columnsOf(item[0], rows, columns, ld);
}

/// An argument such as alpha. The host's is read during the call, and the device's in stream order.
template <typename T>
class Scalar {
public:
  Scalar(const T *pointer, bool isOnDevice)
      : onDevice(isOnDevice ? &required(pointer) : nullptr),
        value(isOnDevice ? T() : required(pointer)) {}

  [[nodiscard]] const T &operator*() const { return onDevice != nullptr ? *onDevice : value; }

private:
  const T *onDevice;
  T value;
};

class Call : public Work {
public:
  Call(const char *name, const Handle &handle)
      : Work(name, handle.stream),
        scalarsAreOnDevice(handle.pointerMode == CUBLAS_POINTER_MODE_DEVICE) {}

  template <typename T>
  [[nodiscard]] Scalar<T> scalar(const T *pointer) const {
    if (scalarsAreOnDevice)
      declare({vectorOf(pointer, 1)});
    return {pointer, scalarsAreOnDevice};
  }

  /// For work that writes scalars. The host waits for its own.
  template <typename Run>
  void withResult(const void *result, Run run) const {
    require(result != nullptr);
    whole(std::move(run));
    if (!scalarsAreOnDevice)
      stream->finish();
  }

  const bool scalarsAreOnDevice;
};

/// A matrix in column-major order.
template <typename T>
struct Columns {
  T *data;
  int ld;

  [[nodiscard]] T &operator()(std::ptrdiff_t row, std::ptrdiff_t column) const {
    return data[row + column * ld];
  }
};
template <typename T>
Columns(T *, int) -> Columns<T>;

/// Where elements `first` to `first + count` of a vector of `n` begin, as BLAS wants it: with a
/// negative step, the vector runs from its last address to its first.
[[nodiscard]] inline std::ptrdiff_t offsetOf(int n, int step, std::ptrdiff_t first,
                                             std::ptrdiff_t count = 1) {
  return step >= 0 ? first * step : (first + count - n) * step;
}

} // namespace heddle::cublas
