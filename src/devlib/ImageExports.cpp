// What the CPU back end puts in the place of the image operations
// (compiler/transform/LowerImages.cpp). The parameters are those of kernel/ImageOperations.def,
// after the number of channels that the kernel uses. No program refers to these names, so they may
// change.

#include "devlib/images/Operands.h"
#include "devlib/images/Sampler.h"

using namespace heddle;
using namespace heddle::image;

namespace {

HEDDLE_INLINE const Descriptor &open(Address handle) { return *at<const Descriptor>(handle, 0); }

HEDDLE_INLINE Position positionOf(Geometry geometry, Address image, unsigned layer, Point point,
                                  Indices offsets) {
  return locate(geometry, open(image), layer, vectorOf(point), vectorOf(offsets));
}

HEDDLE_INLINE bool misses(Geometry geometry, const Descriptor &image, const Level &level,
                          const Place &place) {
  const unsigned dimensions = dimensionsOf(geometry);
  return maths::any(isOutside(place.index[0], level.size[0]),
                    maths::all(dimensions > 1, isOutside(place.index[1], level.size[1])),
                    maths::all(dimensions > 2, isOutside(place.index[2], level.size[2])),
                    maths::all(hasLayers(geometry), isOutside(place.layer, image.layers)));
}

/// The first level, as wide as the values of x at which `bytes` fit; with no bytes, in texels.
HEDDLE_INLINE Level storageLevel(const Descriptor &image, unsigned bytes) {
  Level level = firstLevel(image);
  if (bytes != 0)
    level.size[0] = __builtin_elementwise_sub_sat(level.size[0] * image.texel.bytes, bytes - 1);
  return level;
}

/// Has `read` take the nearest texel to a place, and gives that or the border.
HEDDLE_INLINE Words fetchWith(Geometry geometry, unsigned addressing, const Descriptor &image,
                              int layer, Indices indices, const auto &read) {
  const Level level = firstLevel(image);
  const Place place{{indices.x, indices.y, indices.z}, clampIndex(layer, image.layers)};
  const bool isBorder = maths::all(static_cast<Addressing>(addressing) == Addressing::Border,
                                   misses(geometry, image, level, place));
  return wordsOf(orBorder(read(clampPlace(image, level, place)), isBorder, image.sampler));
}

} // namespace

extern "C" {

bool __heddle_image_fetch_is_plain(unsigned channels, Geometry /*geometry*/, unsigned /*type*/,
                                   Address image, int /*layer*/, Indices /*indices*/, int level) {
  return maths::all(open(image).plainChannels == channels, level == 0);
}

Words __heddle_image_fetch_plain(unsigned channels, Geometry geometry, unsigned /*type*/,
                                 Address image, int layer, Indices indices, int /*level*/) {
  const Place place{{indices.x, indices.y, indices.z}, layer};
  if (misses(geometry, open(image), firstLevel(open(image)), place))
    return {};
  return wordsOf(readPlainTexel(geometry, channels, open(image), place));
}

Words __heddle_image_fetch(unsigned channels, Geometry geometry, unsigned /*type*/, Address image,
                           int layer, Indices indices, int level) {
  const Place place{{indices.x, indices.y, indices.z}, layer};
  const Level chosen = levelAt(open(image), clampIndex(level, open(image).levels));
  if (maths::any(isOutside(level, open(image).levels),
                 misses(geometry, open(image), chosen, place)))
    return {};
  return wordsOf(readTexel(geometry, channels, open(image), chosen, place));
}

bool __heddle_image_sample_is_plain(unsigned channels, Geometry geometry, unsigned /*type*/,
                                    Address image, Address sampler, unsigned /*layer*/,
                                    Point /*point*/, Indices offsets) {
  return maths::all(!isCube(geometry), open(image).plainChannels == channels,
                    open(sampler).hasPlainSampler, (offsets.x | offsets.y | offsets.z) == 0);
}

Words __heddle_image_sample_plain(unsigned channels, Geometry geometry, unsigned /*type*/,
                                  Address image, Address /*sampler*/, unsigned layer, Point point,
                                  Indices offsets) {
  return wordsOf(samplePlain(geometry, channels, open(image),
                             positionOf(geometry, image, layer, point, offsets)));
}

Words __heddle_image_sample(unsigned channels, Geometry geometry, unsigned /*type*/, Address image,
                            Address sampler, unsigned layer, Point point, Indices offsets) {
  return wordsOf(sample<false>(geometry, channels, open(image), open(sampler).sampler,
                               positionOf(geometry, image, layer, point, offsets), 0));
}

Words __heddle_image_sample_level(unsigned channels, Geometry geometry, unsigned /*type*/,
                                  Address image, Address sampler, unsigned layer, Point point,
                                  Indices offsets, float detail) {
  return wordsOf(sample<true>(geometry, channels, open(image), open(sampler).sampler,
                              positionOf(geometry, image, layer, point, offsets), detail));
}

Words __heddle_image_sample_gradient(unsigned channels, Geometry geometry, unsigned type,
                                     Address image, Address sampler, unsigned layer, Point point,
                                     Indices offsets, Point alongX, Point alongY) {
  const Sampler &state = open(sampler).sampler;
  const float longest =
      maths::atLeast(squaredStep(geometry, open(image), state, vectorOf(point), vectorOf(alongX)),
                     squaredStep(geometry, open(image), state, vectorOf(point), vectorOf(alongY)));
  return __heddle_image_sample_level(channels, geometry, type, image, sampler, layer, point,
                                     offsets, maths::fast::log2(longest) / 2);
}

Words __heddle_image_gather(unsigned /*channels*/, Geometry geometry, unsigned /*type*/,
                            unsigned channel, Address image, Address sampler, unsigned layer,
                            Point point, Indices offsets) {
  return wordsOf(gather(geometry, channel, open(image), open(sampler).sampler,
                        positionOf(geometry, image, layer, point, offsets)));
}

bool __heddle_image_fetch_with_is_plain(unsigned channels, Geometry /*geometry*/, unsigned /*type*/,
                                        unsigned /*addressing*/, Address image, int /*layer*/,
                                        Indices /*indices*/) {
  return open(image).plainChannels == channels;
}

Words __heddle_image_fetch_with_plain(unsigned channels, Geometry geometry, unsigned /*type*/,
                                      unsigned addressing, Address image, int layer,
                                      Indices indices) {
  return fetchWith(geometry, addressing, open(image), layer, indices, [&](const Place &place) {
    return readPlainTexel(geometry, channels, open(image), place);
  });
}

Words __heddle_image_fetch_with(unsigned channels, Geometry geometry, unsigned /*type*/,
                                unsigned addressing, Address image, int layer, Indices indices) {
  return fetchWith(geometry, addressing, open(image), layer, indices, [&](const Place &place) {
    return readTexel(geometry, channels, open(image), firstLevel(open(image)), place);
  });
}

bool __heddle_image_sample_with_is_plain(unsigned channels, Geometry /*geometry*/,
                                         unsigned /*type*/, unsigned addressing, unsigned filter,
                                         bool isNormalized, Address image, unsigned /*layer*/,
                                         Point /*point*/) {
  return maths::all(open(image).plainChannels == channels,
                    static_cast<Addressing>(addressing) == Addressing::Clamp,
                    static_cast<Filter>(filter) == Filter::Nearest, !isNormalized);
}

Words __heddle_image_sample_with_plain(unsigned channels, Geometry geometry, unsigned type,
                                       unsigned /*addressing*/, unsigned /*filter*/,
                                       bool /*isNormalized*/, Address image, unsigned layer,
                                       Point point) {
  return __heddle_image_sample_plain(channels, geometry, type, image, image, layer, point, {});
}

Words __heddle_image_sample_with(unsigned channels, Geometry geometry, unsigned /*type*/,
                                 unsigned addressing, unsigned filter, bool isNormalized,
                                 Address image, unsigned layer, Point point) {
  const auto mode = static_cast<Addressing>(addressing);
  const unsigned *border = open(image).sampler.border;
  const Sampler sampler{.addressing = {mode, mode, mode},
                        .filter = static_cast<Filter>(filter),
                        .isNormalized = isNormalized,
                        .border = {border[0], border[1], border[2], border[3]}};
  return wordsOf(sample<false, Precision::Exact>(geometry, channels, open(image), sampler,
                                                 positionOf(geometry, image, layer, point, {}), 0));
}

unsigned __heddle_image_query(Query query, Address image, unsigned level) {
  const unsigned answer = open(image).answers[static_cast<unsigned>(query)];
  return query <= Query::Depth ? sizeAt(answer, __builtin_elementwise_min(level, maxLevels))
                               : answer;
}

// The parts of an access to storage. `bytes` is its size, and x counts bytes; or it is 0, for the
// write of a whole texel, and x counts texels.

bool __heddle_image_contains(Geometry geometry, unsigned bytes, Address image, int layer,
                             Indices indices) {
  return !misses(geometry, open(image), storageLevel(open(image), bytes),
                 {{indices.x, indices.y, indices.z}, layer});
}

char *__heddle_image_address(Geometry geometry, unsigned bytes, Address image, int layer,
                             Indices indices, bool clamps) {
  const Level level = storageLevel(open(image), bytes);
  Place place{{indices.x, indices.y, indices.z}, layer};
  if (clamps) {
    place = clampPlace(open(image), level, place);
    // An access that is wider than the image starts with the row.
    place.index[0] = __builtin_elementwise_max(place.index[0], 0);
  }
  const long long row = rowOf(geometry, level, place);
  return at<char>(open(image).base + level.offset, (row * level.rowBytes) + place.index[0]);
}

void __heddle_image_write(bool clamps, Geometry geometry, Address image, int layer, Indices indices,
                          Words words) {
  const Place place{{indices.x, indices.y, indices.z}, layer};
  writeTexel(geometry, open(image),
             clamps ? clampPlace(open(image), firstLevel(open(image)), place) : place,
             {{words.x, words.y, words.z, words.w}});
}

bool __heddle_image_is_signed(Address image) { return open(image).texel.numeric == Numeric::Sint; }

} // extern "C"
