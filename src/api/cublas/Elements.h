// Numbers in any of the API's data types, to and from the four that BLAS computes in.

#pragma once

#include "api/cublas/Call.h"

namespace heddle::cublas {

/// Refuses a type that cuBLAS does not compute with.
[[nodiscard]] std::size_t sizeOf(cudaDataType type);
[[nodiscard]] bool isComplexType(cudaDataType type);

template <typename T>
inline constexpr cudaDataType dataTypeOf = CUDA_R_32F;
template <>
inline constexpr cudaDataType dataTypeOf<double> = CUDA_R_64F;
template <>
inline constexpr cudaDataType dataTypeOf<std::complex<float>> = CUDA_C_32F;
template <>
inline constexpr cudaDataType dataTypeOf<std::complex<double>> = CUDA_C_64F;
template <>
inline constexpr cudaDataType dataTypeOf<__half> = CUDA_R_16F;

/// Elements in memory, a constant step apart.
struct Elements {
  cudaDataType type;
  void *data;
  std::ptrdiff_t step = 1;

  [[nodiscard]] Elements operator+(std::ptrdiff_t elements) const {
    return {type, static_cast<std::byte *>(data) + elements * std::ptrdiff_t(sizeOf(type)), step};
  }

  [[nodiscard]] device::Operand operand(device::Operand::Use use, int count = 1) const {
    device::Operand all = columnsOf(data, 1, count, step, data != nullptr ? sizeOf(type) : 0);
    all.use = use;
    return all;
  }

  template <typename T>
  void load(T *values, int count) const;
  /// Rounds to nearest. The 8-bit types saturate, and 32-bit integers wrap.
  template <typename T>
  void store(const T *values, int count) const;

  template <typename T>
  [[nodiscard]] T first() const {
    T value;
    load(&value, 1);
    return value;
  }
};

/// As Scalar, for an argument of any type.
class Factor {
public:
  Factor() = default;
  explicit Factor(double value) : value(value) {}
  Factor(const void *pointer, cudaDataType type, bool isOnDevice);

  template <typename T>
  [[nodiscard]] T get() const {
    if (onDevice.data != nullptr)
      return onDevice.first<T>();
    if constexpr (isComplex<T>)
      return T(value);
    else
      return T(value.real());
  }

  /// Whether what it multiplies is sure not to be read.
  [[nodiscard]] bool isZero() const { return onDevice.data == nullptr && value == 0.0; }

  Elements onDevice{};

private:
  std::complex<double> value;
};

} // namespace heddle::cublas
