#include "api/cufft/Plan.h"

#include "api/cufft/Line.h"

#include <cuda_bf16.h>

#include <array>

namespace heddle::cufft {
namespace {

/// The batch is axis 0, and the dimensions follow. Unused axes have the extent 1.
using Axes = std::array<std::int64_t, 4>;

struct Array {
  void *data;
  bool isReal;
  Axes steps; ///< In real numbers.
};

std::size_t bytesOf(Precision precision) {
  return precision == Precision::Double ? 8 : precision == Precision::Single ? 4 : 2;
}

/// A real transform keeps half of the last dimension's spectrum.
Axes complexExtents(const Shape &shape) {
  Axes extents{shape.batch, 1, 1, 1};
  std::ranges::copy(shape.lengths, extents.begin() + 1);
  if (shape.kind != Kind::Complex)
    extents[shape.lengths.size()] = shape.lengths.back() / 2 + 1;
  return extents;
}

Array arrayOf(const Shape &shape, const Layout &layout, void *data, bool isReal, bool isInPlace) {
  const std::size_t rank = shape.lengths.size();
  Axes extents = complexExtents(shape);
  if (isReal) // In place, a row has room for its spectrum.
    extents[rank] = isInPlace ? 2 * extents[rank] : shape.lengths.back();
  std::ranges::copy(layout.embedding, extents.begin() + 1);

  const std::int64_t parts = isReal ? 1 : 2;
  Array array{data, isReal, {}};
  array.steps[rank] = parts * layout.stride;
  for (std::size_t axis = rank; axis-- != 0;)
    array.steps[axis] = array.steps[axis + 1] * extents[axis + 1];
  if (!layout.embedding.empty())
    array.steps[0] = parts * layout.distance;
  return array;
}

/// Transforms every line along one axis, or with no `line` copies it.
struct Pass {
  Array from, to;
  Axes extents;
  std::size_t axis;
  std::shared_ptr<const Line> line;
  bool isInverse;
  std::shared_ptr<void> workArea;

  [[nodiscard]] std::int64_t length() const { return line ? line->length : extents[axis]; }

  [[nodiscard]] std::int64_t lineCount() const {
    return extents[0] * extents[1] * extents[2] * extents[3] / extents[axis];
  }

  template <typename Real>
  Real *startOf(const Array &array, std::int64_t index) const {
    auto *start = static_cast<Real *>(array.data);
    for (std::size_t other = extents.size(); other-- != 0;)
      if (other != axis) {
        start += index % extents[other] * array.steps[other];
        index /= extents[other];
      }
    return start;
  }

  template <typename Real>
  void run(std::int64_t first, std::int64_t count) const {
    // The inverse transform is the forward one between two conjugations.
    const double sign = isInverse ? -1 : 1;
    const std::int64_t n = length(), stored = extents[axis];
    std::vector<Complex> input(n), output(n);
    std::optional<Line::Worker> worker;
    if (line)
      worker.emplace(*line);

    for (std::int64_t index = first; index < first + count; ++index) {
      const Real *source = startOf<Real>(from, index);
      for (std::int64_t at = 0; at < (from.isReal ? n : stored); ++at, source += from.steps[axis])
        input[at] = {double(source[0]), from.isReal ? 0 : sign * double(source[1])};
      if (to.isReal)
        for (std::int64_t at = stored; at < n; ++at)
          input[at] = std::conj(input[n - at]);

      if (worker)
        worker->transform(input.data(), output.data());
      else
        output.swap(input);

      Real *target = startOf<Real>(to, index);
      for (std::int64_t at = 0; at < (to.isReal ? n : stored); ++at, target += to.steps[axis]) {
        target[0] = Real(output[at].real());
        if (!to.isReal)
          target[1] = Real(sign * output[at].imag());
      }
    }
  }
};

/// Tells a tool of one side of a pass. An operand has two axes besides its rows, so where more
/// than those have gaps, there are several.
void declare(const cuda::library::Work &work, device::Operand::Use use, const Array &array,
             Axes extents, std::size_t realBytes) {
  std::vector<std::pair<std::size_t, std::size_t>> axes; // Each one's step in bytes, and extent.
  for (std::size_t axis = 0; axis < extents.size(); ++axis)
    if (extents[axis] > 1)
      axes.emplace_back(array.steps[axis] * realBytes, extents[axis]);
  std::ranges::sort(axes);
  std::size_t bytes = (array.isReal ? 1 : 2) * realBytes;
  for (; !axes.empty() && axes.front().first == bytes; axes.erase(axes.begin()))
    bytes *= axes.front().second;
  axes.resize(extents.size(), {0, 1});
  for (std::size_t outer = 0; outer < axes[3].second; ++outer)
    for (std::size_t inner = 0; inner < axes[2].second; ++inner)
      work.declare({{use,
                     static_cast<std::byte *>(array.data) + (outer * axes[3].first) +
                         (inner * axes[2].first),
                     {bytes, axes[0].second, axes[1].second},
                     {axes[0].first, axes[1].first}}});
}

void queue(const cuda::library::Work &work, Precision precision, const Pass &pass) {
  if (work.isWitnessed()) {
    const auto extentsOf = [&](const Array &array) {
      Axes extents = pass.extents;
      extents[pass.axis] = array.isReal ? pass.length() : extents[pass.axis];
      return extents;
    };
    declare(work, device::Operand::Use::Read, pass.from, extentsOf(pass.from), bytesOf(precision));
    declare(work, device::Operand::Use::Write, pass.to, extentsOf(pass.to), bytesOf(precision));
  }
  const auto run = std::array{&Pass::run<__half>, &Pass::run<__nv_bfloat16>, &Pass::run<float>,
                              &Pass::run<double>}[int(precision)];
  work.inRanges(pass.lineCount(), 16 * pass.length(),
                [=](std::size_t first, std::size_t count) { (pass.*run)(first, count); });
}

} // namespace

std::size_t Shape::workBytes() const {
  require(batch >= 1 && std::ranges::min(lengths) >= 1, CUFFT_INVALID_SIZE);
  for (const Layout *layout : {&input, &output})
    require(layout->stride >= 1 && layout->distance >= 0, CUFFT_INVALID_VALUE);
  std::size_t bytes = 2 * bytesOf(precision);
  for (const std::int64_t extent : complexExtents(*this))
    require(!__builtin_mul_overflow(bytes, extent, &bytes) && bytes < std::size_t{1} << 48,
            CUFFT_INVALID_SIZE);
  return bytes;
}

Plan::Plan(Shape requested) : shape(std::move(requested)), workBytes(shape.workBytes()) {
  const device::Device &device = cuda::library::usableContext().device;
  require(workBytes <= device.properties().memoryBytes, CUFFT_ALLOC_FAILED);
  for (const std::size_t length : shape.lengths) {
    const auto same =
        std::ranges::find_if(lines, [&](auto &line) { return line->length == length; });
    lines.push_back(same != lines.end() ? *same : std::make_shared<Line>(length));
  }
}

void Plan::execute(const cuda::library::Work &work, void *input, void *output, bool isInverse,
                   void *workArea) {
  const std::size_t rank = shape.lengths.size();
  const bool isInPlace = input == output;
  Array from = arrayOf(shape, shape.input, input, shape.kind == Kind::FromReal, isInPlace);
  const Array result = arrayOf(shape, shape.output, output, shape.kind == Kind::ToReal, isInPlace);

  // The first pass may write to the result if that holds complex numbers, and if no line that it
  // writes is one that it has yet to read.
  const auto isDense = [&](const Array &array) {
    return array.steps[rank] == (array.isReal ? 1 : 2);
  };
  const bool linesCoincide =
      std::equal(from.steps.begin(), from.steps.begin() + rank, result.steps.begin()) &&
      (shape.kind == Kind::Complex ? from.steps == result.steps : isDense(from) && isDense(result));
  const bool isDirect = (!isInPlace || linesCoincide) && (shape.kind != Kind::ToReal || rank == 1);
  if (!isDirect && workArea == nullptr) {
    if (!ownWorkArea)
      ownWorkArea.reset(new std::byte[workBytes]);
    workArea = ownWorkArea.get();
  }
  const Array between = isDirect ? result : arrayOf(shape, {}, workArea, false, false);

  const auto pass = [&](std::size_t axis, const Array &to, std::shared_ptr<const Line> line) {
    queue(work, shape.precision,
          {from, to, complexExtents(shape), axis, std::move(line), isInverse, ownWorkArea});
    from = to;
  };
  if (!isDirect && rank == 1) {
    pass(1, between, shape.kind == Kind::ToReal ? nullptr : lines[0]);
    pass(1, result, shape.kind == Kind::ToReal ? lines[0] : nullptr);
    return;
  }
  // The real side's pass is along the last axis.
  for (std::size_t done = 0; done < rank; ++done) {
    const std::size_t axis = shape.kind == Kind::ToReal ? done + 1 : rank - done;
    pass(axis, done + 1 == rank ? result : between, lines[axis - 1]);
  }
}

} // namespace heddle::cufft
