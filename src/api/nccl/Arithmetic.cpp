#include "api/nccl/Arithmetic.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace heddle::nccl {
namespace {

template <typename T>
using Wide = std::conditional_t<std::is_arithmetic_v<T>, T, float>;

template <typename T>
Wide<T> load(const void *elements, std::size_t index) {
  T element;
  std::memcpy(static_cast<void *>(&element),
              static_cast<const std::byte *>(elements) + (index * sizeof(T)), sizeof(T));
  return static_cast<Wide<T>>(element);
}

template <typename T>
void store(Wide<T> value, std::byte *elements, std::size_t index) {
  const T element(value);
  std::memcpy(elements + (index * sizeof(T)), &element, sizeof(T));
}

/// Arithmetic in this type cannot overflow, and wraps as that of T should.
template <typename T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;

constexpr auto sum = []<typename T>(T a, T b) { return T(Wrapping<T>(a) + Wrapping<T>(b)); };
constexpr auto product = []<typename T>(T a, T b) { return T(Wrapping<T>(a) * Wrapping<T>(b)); };
// As on a GPU, a number wins over a NaN.
constexpr auto maximum = [](auto a, auto b) { return b > a || std::isnan(a) ? b : a; };
constexpr auto minimum = [](auto a, auto b) { return b < a || std::isnan(a) ? b : a; };

template <typename T>
T divide(T total, std::size_t ranks) {
  using Divisor = std::conditional_t<std::is_floating_point_v<T>, T, int>;
  return static_cast<T>(total / static_cast<Divisor>(ranks));
}

template <typename T>
void fold(auto combine, bool averages, std::span<const std::byte *const> inputs,
          std::span<std::byte> output) {
  std::array<Wide<T>, 1024> totals{};
  const std::size_t count = output.size() / sizeof(T);
  for (std::size_t first = 0; first < count; first += totals.size()) {
    const std::size_t length = std::min(totals.size(), count - first);
    for (std::size_t at = 0; at < length; ++at)
      totals[at] = load<T>(inputs.front(), first + at);
    for (const std::byte *input : inputs.subspan(1))
      for (std::size_t at = 0; at < length; ++at)
        totals[at] = combine(totals[at], load<T>(input, first + at));
    for (std::size_t at = 0; averages && at < length; ++at)
      totals[at] = divide(totals[at], inputs.size());
    for (std::size_t at = 0; at < length; ++at)
      store<T>(totals[at], output.data(), first + at);
  }
}

template <typename... Types>
void withTypeAmong(std::size_t number, const auto &use) {
  std::size_t next = 0;
  ((next++ == number ? use(Types{}) : void()), ...);
}

void withType(ncclDataType_t type, const auto &use) {
  withTypeAmong<std::int8_t, std::uint8_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t,
                __half, float, double, __nv_bfloat16, __nv_fp8_e4m3, __nv_fp8_e5m2>(type, use);
}

} // namespace

void reduce(const Shape &shape, std::span<const std::byte *const> inputs,
            std::span<std::byte> output) {
  withType(shape.type(), [&]<typename T>(T) {
    switch (shape.reduction) {
    case ncclProd:
      return fold<T>(product, false, inputs, output);
    case ncclMax:
      return fold<T>(maximum, false, inputs, output);
    case ncclMin:
      return fold<T>(minimum, false, inputs, output);
    default:
      return fold<T>(sum, shape.reduction == ncclAvg, inputs, output);
    }
  });
}

void multiply(const Scale &scale, const std::byte *input, std::span<std::byte> output) {
  withType(scale.type, [&]<typename T>(T) {
    const Wide<T> factor = load<T>(scale.address(), 0);
    for (std::size_t at = 0; at < output.size() / sizeof(T); ++at)
      store<T>(product(factor, load<T>(input, at)), output.data(), at);
  });
}

} // namespace heddle::nccl
