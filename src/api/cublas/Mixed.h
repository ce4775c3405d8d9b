// The functions that take their types as arguments.

#pragma once

#include "api/cublas/Product.h"

#include <vector>

namespace heddle::cublas::functions {

// Products. `compute` and `algo` come as integers.

inline void multiplyMixed(const Call &call, int m, int n, int k, int batchCount, const void *alpha,
                          const Matrix &a, const Matrix &b, const void *beta, const Matrix &c,
                          int compute, int algo) {
  require(algo >= CUBLAS_GEMM_DEFAULT && algo <= CUBLAS_GEMM_ALGO15_TENSOR_OP);
  const cudaDataType scale = scaleTypeOf(compute, a.type, b.type, c.type);
  requireSupported(c.type != CUDA_R_8I);
  cublas::gemm(call, {m,
                      n,
                      k,
                      batchCount,
                      {alpha, scale, call.scalarsAreOnDevice},
                      {beta, scale, call.scalarsAreOnDevice},
                      a,
                      b,
                      c,
                      {}});
}

inline void GemmStridedBatchedEx(const Call &call, Op transa, Op transb, int m, int n, int k,
                                 const void *alpha, const void *a, cudaDataType aType, int lda,
                                 long long strideA, const void *b, cudaDataType bType, int ldb,
                                 long long strideB, const void *beta, void *c, cudaDataType cType,
                                 int ldc, long long strideC, int batchCount, int compute,
                                 int algo) {
  multiplyMixed(call, m, n, k, batchCount, alpha, {aType, a, lda, transa, strideA},
                {bType, b, ldb, transb, strideB}, beta, {cType, c, ldc, Op::None, strideC}, compute,
                algo);
}

inline void GemmBatchedEx(const Call &call, Op transa, Op transb, int m, int n, int k,
                          const void *alpha, const void *const *a, cudaDataType aType, int lda,
                          const void *const *b, cudaDataType bType, int ldb, const void *beta,
                          void *const *c, cudaDataType cType, int ldc, int batchCount, int compute,
                          int algo) {
  multiplyMixed(call, m, n, k, batchCount, alpha, {aType, a, lda, transa, 0, true},
                {bType, b, ldb, transb, 0, true}, beta, {cType, c, ldc, Op::None, 0, true}, compute,
                algo);
}

inline void GemmEx(const Call &call, Op transa, Op transb, int m, int n, int k, const void *alpha,
                   const void *a, cudaDataType aType, int lda, const void *b, cudaDataType bType,
                   int ldb, const void *beta, void *c, cudaDataType cType, int ldc, int compute,
                   int algo) {
  multiplyMixed(call, m, n, k, 1, alpha, {aType, a, lda, transa}, {bType, b, ldb, transb}, beta,
                {cType, c, ldc}, compute, algo);
}

template <typename T>
void gemmEx(const Call &call, Op transa, Op transb, int m, int n, int k, const T *alpha,
            const void *a, cudaDataType aType, auto... rest) {
  requireSupported(isComplexType(aType) == isComplex<T>);
  GemmEx(call, transa, transb, m, n, k, alpha, a, aType, rest..., CUBLAS_COMPUTE_32F,
         CUBLAS_GEMM_DEFAULT);
}

// Vectors. They are computed in double, whatever the execution type.

struct Vector {
  const void *data;
  cudaDataType type;
  int step;

  [[nodiscard]] Elements from(int n, int first) const {
    return Elements{type, const_cast<void *>(data), step} + offsetOf(n, step, first);
  }
};

enum class Writes : std::uint8_t { Nothing, Y, Both };

/// Calls `visit(x, y)` on elements `first` to `first + count`, in order.
template <typename T>
void visitPairs(int n, int first, int count, const Vector &x, const Vector &y, Writes writes,
                auto &&visit) {
  constexpr int longest = 256;
  std::array<T, longest> xs, ys;
  const int most = x.step == 0 || y.step == 0 ? 1 : longest;
  for (int length; (length = std::min(most, count)) > 0; first += length, count -= length) {
    x.from(n, first).load(xs.data(), length);
    y.from(n, first).load(ys.data(), length);
    for (int at = 0; at < length; ++at)
      visit(xs[at], ys[at]);
    if (writes == Writes::Both)
      x.from(n, first).store(xs.data(), length);
    if (writes != Writes::Nothing)
      y.from(n, first).store(ys.data(), length);
  }
}

inline void declarePairs(const Call &call, int n, const Vector &x, const Vector &y, Writes writes) {
  using enum device::Operand::Use;
  const auto operandOf = [&](const Vector &vector, bool isWritten) {
    return Elements{vector.type, const_cast<void *>(vector.data), vector.step}.operand(
        isWritten ? Write : Read, n);
  };
  call.declare({operandOf(x, writes == Writes::Both), operandOf(y, writes != Writes::Nothing)});
}

/// For work that reads two vectors, and stores a result.
inline void declareSum(const Call &call, int n, const Vector &x, const Vector &y, Elements result) {
  declarePairs(call, n, x, y, Writes::Nothing);
  call.declare({result.operand(device::Operand::Use::Write)});
}

/// Calls `body` with a zero of the type to compute in.
void withNumber(const Vector &x, const Vector &y, auto body) {
  requireSupported(x.type == y.type && sizeOf(x.type) != 0);
  if (isComplexType(x.type))
    body(std::complex<double>());
  else
    body(0.0);
}

/// `prepare(zero)` reads the scalars, and returns what changes a pair of elements.
void updatePairs(const Call &call, int n, Vector x, Vector y, Writes writes, auto prepare) {
  withNumber(x, y, [&]<typename T>(T zero) {
    const bool isOrdered = x.step == 0 || y.step == 0;
    declarePairs(call, n, x, y, writes);
    call.inRanges(std::max(n, 0), 4, [=](int first, int count) {
      if (!isOrdered || first == 0)
        visitPairs<T>(n, first, isOrdered ? n : count, x, y, writes, prepare(zero));
    });
  });
}

inline void AxpyEx(const Call &call, int n, const void *alpha, cudaDataType alphaType,
                   const void *x, cudaDataType xType, int incx, void *y, cudaDataType yType,
                   int incy, cudaDataType /*execution*/) {
  const Factor factor(alpha, alphaType, call.scalarsAreOnDevice);
  updatePairs(call, n, {x, xType, incx}, {y, yType, incy}, Writes::Y, [=]<typename T>(T) {
    return [alpha = factor.get<T>()](T x, T &y) { y += alpha * x; };
  });
}

inline void ScalEx(const Call &call, int n, const void *alpha, cudaDataType alphaType, void *x,
                   cudaDataType type, int incx, cudaDataType /*execution*/) {
  const Factor factor(alpha, alphaType, call.scalarsAreOnDevice);
  updatePairs(call, incx > 0 ? n : 0, {x, type, incx}, {x, type, incx}, Writes::Y,
              [=]<typename T>(T) { return [alpha = factor.get<T>()](T, T &y) { y *= alpha; }; });
}

inline void CopyEx(const Call &call, int n, const void *x, cudaDataType xType, int incx, void *y,
                   cudaDataType yType, int incy) {
  updatePairs(call, n, {x, xType, incx}, {y, yType, incy}, Writes::Y,
              []<typename T>(T) { return [](T x, T &y) { y = x; }; });
}

inline void SwapEx(const Call &call, int n, void *x, cudaDataType xType, int incx, void *y,
                   cudaDataType yType, int incy) {
  updatePairs(call, n, {x, xType, incx}, {y, yType, incy}, Writes::Both,
              []<typename T>(T) { return [](T &x, T &y) { std::swap(x, y); }; });
}

inline void RotEx(const Call &call, int n, void *x, cudaDataType xType, int incx, void *y,
                  cudaDataType yType, int incy, const void *c, const void *s, cudaDataType csType,
                  cudaDataType /*execution*/) {
  const Factor cosine(c, csType, call.scalarsAreOnDevice), sine(s, csType, call.scalarsAreOnDevice);
  updatePairs(call, n, {x, xType, incx}, {y, yType, incy}, Writes::Both, [=]<typename T>(T) {
    return [c = cosine.get<double>(), s = sine.get<T>()](T &x, T &y) {
      std::tie(x, y) = std::pair(c * x + s * y, c * y - conjugate(s) * x);
    };
  });
}

/// The result is `finish` of the sum of `term` over the pairs.
void sumPairs(const Call &call, int n, Vector x, Vector y, Elements result, auto term,
              auto finish) {
  requireSupported(sizeOf(result.type) != 0);
  withNumber(x, y, [&]<typename T>(T zero) {
    declareSum(call, n, x, y, result);
    call.withResult(result.data, [=] {
      decltype(term(zero, zero)) sum{};
      visitPairs<T>(n, 0, n, x, y, Writes::Nothing, [&](T x, T y) { sum += term(x, y); });
      sum = finish(sum);
      result.store(&sum, 1);
    });
  });
}

/// BLAS's cheap measure of a number.
double magnitude(auto value) { return std::abs(std::real(value)) + std::abs(std::imag(value)); }

inline void DotEx(const Call &call, int n, const void *x, cudaDataType xType, int incx,
                  const void *y, cudaDataType yType, int incy, void *result,
                  cudaDataType resultType, cudaDataType /*execution*/) {
  sumPairs(call, n, {x, xType, incx}, {y, yType, incy}, {resultType, result}, std::multiplies(),
           std::identity());
}

inline void DotcEx(const Call &call, int n, const void *x, cudaDataType xType, int incx,
                   const void *y, cudaDataType yType, int incy, void *result,
                   cudaDataType resultType, cudaDataType /*execution*/) {
  sumPairs(
      call, n, {x, xType, incx}, {y, yType, incy}, {resultType, result},
      [](auto x, auto y) { return conjugate(x) * y; }, std::identity());
}

inline void AsumEx(const Call &call, int n, const void *x, cudaDataType type, int incx,
                   void *result, cudaDataType resultType, cudaDataType /*execution*/) {
  sumPairs(
      call, incx > 0 ? n : 0, {x, type, incx}, {x, type, incx}, {resultType, result},
      [](auto x, auto) { return magnitude(x); }, std::identity());
}

inline void Nrm2Ex(const Call &call, int n, const void *x, cudaDataType type, int incx,
                   void *result, cudaDataType resultType, cudaDataType /*execution*/) {
  const Vector vector{x, type, incx};
  requireSupported(sizeOf(resultType) != 0);
  withNumber(vector, vector, [&]<typename T>(T) {
    declareSum(call, incx > 0 ? n : 0, vector, vector, {resultType, result});
    call.withResult(result, [=] {
      long double sum = 0; // Its range holds the square of any double.
      visitPairs<T>(n, 0, incx > 0 ? n : 0, vector, vector, Writes::Nothing,
                    [&](T x, T) { sum += std::norm(std::complex<long double>(x)); });
      const double norm = std::sqrt(sum);
      Elements{resultType, result}.store(&norm, 1);
    });
  });
}

template <typename Index>
void findExtreme(const Call &call, int n, Vector x, Index *result, auto isBetter) {
  withNumber(x, x, [&]<typename T>(T) {
    declarePairs(call, x.step > 0 ? n : 0, x, x, Writes::Nothing);
    call.declare({vectorOf(result, 1)});
    call.withResult(result, [=] {
      Index place = 0, found = 0;
      double best = 0;
      visitPairs<T>(n, 0, x.step > 0 ? n : 0, x, x, Writes::Nothing, [&](T value, T) {
        if (++place == 1 || isBetter(magnitude(value), best))
          found = place, best = magnitude(value);
      });
      *result = found;
    });
  });
}

void IamaxEx(const Call &call, int n, const void *x, cudaDataType type, int incx, auto *result) {
  findExtreme(call, n, {x, type, incx}, result, std::greater());
}

void IaminEx(const Call &call, int n, const void *x, cudaDataType type, int incx, auto *result) {
  findExtreme(call, n, {x, type, incx}, result, std::less());
}

} // namespace heddle::cublas::functions
