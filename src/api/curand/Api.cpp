// cuRAND's host API.

#include "api/cudacore/Allocation.h"
#include "api/cudacore/MathLibrary.h"
#include "api/cudacore/Peers.h"
#include "api/curand/Directions.h"
#include "api/curand/Sequence.h"

namespace library = heddle::cuda::library;
using heddle::cuda::required;
using heddle::cuda::valueOf;
using namespace heddle::curand;
using enum Request::Distribution;

namespace {

template <typename Body>
curandStatus_t randomEntry(const Body &body) noexcept {
  return library::entry<curandStatus_t>(
      {CURAND_STATUS_SUCCESS, CURAND_STATUS_OUT_OF_RANGE, CURAND_STATUS_INITIALIZATION_FAILED,
       CURAND_STATUS_ALLOCATION_FAILED, CURAND_STATUS_PREEXISTING_FAILURE,
       CURAND_STATUS_TYPE_ERROR},
      body);
}

void require(bool condition, curandStatus_t status = CURAND_STATUS_OUT_OF_RANGE) {
  if (!condition)
    throw library::Refused<curandStatus_t>{status};
}

bool isAnyOf(int value, auto... options) { return ((value == options) || ...); }

class Generator {
public:
  using Table = library::Handles<Generator, CURAND_STATUS_NOT_INITIALIZED>;

  Generator(curandRngType_t type, bool isOnHost) : isOnHost(isOnHost), currentOptions{type} {}

  [[nodiscard]] const Options &options() const { return currentOptions; }
  /// The numbers start again. Work that is queued keeps the old ones.
  Options &restart() {
    started = nullptr;
    lastUse = nullptr;
    return currentOptions;
  }

  const std::shared_ptr<Sequence> &sequence() {
    if (!started)
      started = makeSequence(currentOptions);
    return started;
  }

  void generate(const char *name, const Request &request) {
    const bool inPairs = request.isMadeInPairs() && !options().isQuasirandom();
    require(request.count % (inPairs ? 2 : options().dimensions) == 0,
            CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    if (request.count == 0)
      return;
    require(request.output != nullptr);
    const std::shared_ptr<Sequence> numbers = sequence();
    if (isOnHost) {
      numbers->fill(request, 0, 1);
      numbers->advance(request);
      return;
    }
    constexpr std::size_t leastPart = 16384;
    const library::Work work(name, stream);
    const std::size_t parts = std::min(
        {request.count / leastPart + 1, std::size_t{work.workers()}, numbers->mostParts(request)});
    // Calls in different streams share the sequence, so they keep the order in which they came.
    const bool isCapturing = work.stream->recorder != nullptr;
    if (lastUse && !isCapturing)
      work.stream->next().waitFor(*lastUse);
    work.declare({{heddle::device::Operand::Use::Write,
                   request.output,
                   {request.count * (request.isDouble ? 8 : 4)}}});
    work.inPieces(parts, [=](std::size_t part) { numbers->fill(request, part, parts); });
    work.whole([=] { numbers->advance(request); });
    if (!isCapturing)
      lastUse = work.stream->next().signal();
  }

  cudaStream_t stream = nullptr;

private:
  const bool isOnHost;
  Options currentOptions;
  std::shared_ptr<Sequence> started;
  std::shared_ptr<heddle::device::Event> lastUse;
};

template <typename Body>
curandStatus_t withGenerator(curandGenerator_t handle, const Body &body) {
  return randomEntry(
      [&] { body(*Generator::Table::find(reinterpret_cast<std::uintptr_t>(handle))); });
}

curandStatus_t create(curandGenerator_t *handle, const curandRngType_t &type, bool isOnHost) {
  return randomEntry([&] {
    require(handle != nullptr);
    const int value = valueOf(type);
    require(isAnyOf(value, CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_XORWOW,
                    CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_PSEUDO_MT19937,
                    CURAND_RNG_PSEUDO_PHILOX4_32_10) ||
                (value >= CURAND_RNG_QUASI_DEFAULT && value <= CURAND_RNG_QUASI_SCRAMBLED_SOBOL64),
            CURAND_STATUS_TYPE_ERROR);
    if (!isOnHost)
      std::ignore = library::usableContext();
    *handle = reinterpret_cast<curandGenerator_t>(
        Generator::Table::add(std::make_shared<Generator>(type, isOnHost)));
  });
}

curandStatus_t generate(const char *name, curandGenerator_t handle, const Request &request) {
  return withGenerator(handle, [&](Generator &generator) {
    if (request.distribution == Bits)
      require(request.isDouble == generator.options().hasLongWords(), CURAND_STATUS_TYPE_ERROR);
    if (request.distribution == Poisson)
      require(request.mean > 0 && request.mean <= 400000);
    generator.generate(name, request);
  });
}

/// The tables last as long as the process.
template <typename Word, typename Vectors>
curandStatus_t getVectors(Vectors **vectors, int set, int plainSet) {
  return randomEntry([&] {
    require(vectors != nullptr && isAnyOf(set, plainSet, plainSet + 1));
    const auto table = []<bool isScrambled> {
      static auto *const words =
          new std::vector(directionVectors<Word>(mostDimensions, isScrambled));
      return reinterpret_cast<Vectors *>(words->data());
    };
    *vectors =
        set == plainSet ? table.template operator()<false>() : table.template operator()<true>();
  });
}

template <typename Word>
curandStatus_t getConstants(Word **constants) {
  static auto table = [] {
    std::array<Word, mostDimensions> words;
    for (unsigned dimension = 0; dimension < mostDimensions; ++dimension)
      words[dimension] = scrambleConstant<Word>(dimension);
    return words;
  }();
  return randomEntry([&] { required(constants) = table.data(); });
}

} // namespace

curandStatus_t curandGetVersion(int *version) {
  return randomEntry([&] { required(version) = CURAND_VERSION; });
}

curandStatus_t curandGetProperty(libraryPropertyType type, int *value) {
  return randomEntry([&] {
    required(value) =
        library::versionPart(type, CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH);
  });
}

curandStatus_t curandCreateGenerator(curandGenerator_t *generator, curandRngType_t type) {
  return create(generator, type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t *generator, curandRngType_t type) {
  return create(generator, type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  return randomEntry(
      [&] { Generator::Table::remove(reinterpret_cast<std::uintptr_t>(generator)); });
}

curandStatus_t curandSetStream(curandGenerator_t handle, cudaStream_t stream) {
  return withGenerator(handle, [&](Generator &generator) { generator.stream = stream; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t handle,
                                                  unsigned long long seed) {
  return withGenerator(handle, [&](Generator &generator) {
    require(!generator.options().isQuasirandom(), CURAND_STATUS_TYPE_ERROR);
    generator.restart().seed = seed;
  });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t handle, unsigned long long offset) {
  return withGenerator(handle, [&](Generator &generator) {
    require(!isAnyOf(generator.options().type, CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_PSEUDO_MT19937),
            CURAND_STATUS_TYPE_ERROR);
    generator.restart().offset = offset;
  });
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t handle, curandOrdering_t ordering) {
  return withGenerator(handle, [&](Generator &generator) {
    const int value = valueOf(ordering);
    require(generator.options().isQuasirandom()
                ? value == CURAND_ORDERING_QUASI_DEFAULT
                : value >= CURAND_ORDERING_PSEUDO_BEST && value <= CURAND_ORDERING_PSEUDO_DYNAMIC);
    generator.restart().ordering = ordering;
  });
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t handle,
                                                       unsigned int dimensions) {
  return withGenerator(handle, [&](Generator &generator) {
    require(generator.options().isQuasirandom(), CURAND_STATUS_TYPE_ERROR);
    require(dimensions >= 1 && dimensions <= mostDimensions);
    generator.restart().dimensions = dimensions;
  });
}

curandStatus_t curandGenerateSeeds(curandGenerator_t handle) {
  return withGenerator(handle, [](Generator &generator) { generator.sequence(); });
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned int *output, size_t count) {
  return generate(__func__, generator, {Bits, output, count});
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long *output,
                                      size_t count) {
  return generate(__func__, generator, {Bits, output, count, true});
}

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned int *output,
                                     size_t count, double lambda) {
  return generate(__func__, generator, {Poisson, output, count, false, lambda});
}

#define REAL_DISTRIBUTIONS(Real, suffix, isDouble)                                                 \
  curandStatus_t curandGenerateUniform##suffix(curandGenerator_t generator, Real *output,          \
                                               size_t count) {                                     \
    return generate(__func__, generator, {Uniform, output, count, isDouble});                      \
  }                                                                                                \
  curandStatus_t curandGenerateNormal##suffix(curandGenerator_t generator, Real *output,           \
                                              size_t count, Real mean, Real stddev) {              \
    return generate(__func__, generator, {Normal, output, count, isDouble, mean, stddev});         \
  }                                                                                                \
  curandStatus_t curandGenerateLogNormal##suffix(curandGenerator_t generator, Real *output,        \
                                                 size_t count, Real mean, Real stddev) {           \
    return generate(__func__, generator, {LogNormal, output, count, isDouble, mean, stddev});      \
  }
REAL_DISTRIBUTIONS(float, , false)
REAL_DISTRIBUTIONS(double, Double, true)

/// It lies in the host's memory, which kernels can read.
curandStatus_t curandCreatePoissonDistribution(double lambda,
                                               curandDiscreteDistribution_t *distribution) {
  return randomEntry([&] {
    require(distribution != nullptr, CURAND_STATUS_NOT_INITIALIZED);
    require(lambda > 0 && lambda <= 400000);
    void *place = library::usableContext().allocate(sizeof **distribution,
                                                    heddle::device::MemoryKind::Managed, 0);
    *distribution = new (place) curandDiscreteDistribution_st{lambda};
  });
}

curandStatus_t curandDestroyDistribution(curandDiscreteDistribution_t distribution) {
  return randomEntry([&] {
    require(distribution != nullptr, CURAND_STATUS_NOT_INITIALIZED);
    heddle::cuda::Context &context = library::usableContext();
    // A reset of the device has freed it.
    if (heddle::cuda::findMemory(distribution))
      release(context, distribution, {heddle::device::MemoryKind::Managed}, nullptr);
  });
}

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t **vectors,
                                           curandDirectionVectorSet_t set) {
  return getVectors<unsigned>(vectors, valueOf(set), CURAND_DIRECTION_VECTORS_32_JOEKUO6);
}

curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t **vectors,
                                           curandDirectionVectorSet_t set) {
  return getVectors<unsigned long long>(vectors, valueOf(set), CURAND_DIRECTION_VECTORS_64_JOEKUO6);
}

curandStatus_t curandGetScrambleConstants32(unsigned int **constants) {
  return getConstants(constants);
}

curandStatus_t curandGetScrambleConstants64(unsigned long long **constants) {
  return getConstants(constants);
}
