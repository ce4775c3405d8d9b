// Every address mode and filter, in each geometry of one level, against the host's model.

#include "images.h"

constexpr int count = 300;

enum Geometry { Line, Plane, Volume, Lines, Planes, Gather };

/// w is the layer.
template <Geometry geometry>
__global__ void sample(cudaTextureObject_t texture, const float4 *points, float4 *results) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  const float4 p = points[i];
  if (geometry == Line)
    results[i].x = tex1D<float>(texture, p.x);
  else if (geometry == Plane)
    tex2D(&results[i].x, texture, p.x, p.y);
  else if (geometry == Volume)
    results[i].x = tex3D<float>(texture, p.x, p.y, p.z);
  else if (geometry == Lines)
    results[i].x = tex1DLayered<float>(texture, p.x, p.w);
  else if (geometry == Planes)
    results[i].x = tex2DLayered<float>(texture, p.x, p.y, p.w);
  else
    results[i] = tex2Dgather<float4>(texture, p.x, p.y);
}

/// Up to three periods outside the image, and away from where a weight rounds either way.
float randomCoordinate(int size, bool normalized) {
  const float texels =
      randomInt(-3 * 256 * size, 4 * 256 * size) / 256.0f + randomInt(1, 2) / 768.0f;
  return normalized ? texels / size : texels;
}

template <Geometry geometry>
void compare(const cudaResourceDesc &resource, const cudaTextureDesc &settings, Model model,
             int layers) {
  const Texture texture(resource, settings);
  Managed<float4> points(count), results(count);
  for (float4 &point : points) {
    const auto along = [&](int axis) {
      return randomCoordinate(model.size[axis], settings.normalizedCoords);
    };
    point = {along(0), along(1), along(2), static_cast<float>(randomInt(0, layers))};
  }
  sample<geometry><<<(count + 63) / 64, 64>>>(texture, points, results);
  CHECK_KERNELS();

  for (int i = 0; i < count; ++i) {
    const float4 p = points[i];
    if (geometry == Gather) {
      const auto firstOf = [&](float x, int size) {
        x = x * (settings.normalizedCoords ? size : 1) - 0.5f;
        return static_cast<int>(std::floor(std::round(x * 256) / 256));
      };
      const int x = firstOf(p.x, model.size[0]);
      const int y = firstOf(p.y, model.size[1]);
      CHECK_EQ(results[i].x, model.texel(settings, {x, y + 1, 0}));
      CHECK_EQ(results[i].y, model.texel(settings, {x + 1, y + 1, 0}));
      CHECK_EQ(results[i].z, model.texel(settings, {x + 1, y, 0}));
      CHECK_EQ(results[i].w, model.texel(settings, {x, y, 0}));
      continue;
    }
    Model layer = model;
    layer.texels += std::min<int>(p.w, layers - 1) * model.size[0] * model.size[1];
    const double scale = settings.readMode == cudaReadModeNormalizedFloat ? 0.01 : 1;
    const double tolerance =
        settings.filterMode == cudaFilterModeLinear ? filterTolerance * scale : 0;
    CHECK_NEAR(results[i].x, layer.sample(settings, {p.x, p.y, p.z}), tolerance);
  }
}

template <Geometry geometry>
void compareModes(const cudaResourceDesc &resource, const Model &model, int layers = 1,
                  cudaTextureReadMode readMode = cudaReadModeElementType, float border = -77) {
  for (const bool normalized : {false, true})
    for (const auto filter : {cudaFilterModePoint, cudaFilterModeLinear})
      for (int mode = 0; mode < 8; ++mode) {
        // Each mode along every axis, and then a different one along each.
        cudaTextureDesc settings = settingsOf(cudaAddressModeClamp, filter, normalized);
        for (int axis = 0; axis < 3; ++axis)
          settings.addressMode[axis] = cudaTextureAddressMode((mode + mode / 4 * axis) % 4);
        settings.readMode = readMode;
        settings.borderColor[0] = border;
        compare<geometry>(resource, settings, model, layers);
      }
}

template <Geometry geometry>
void testArray(cudaExtent extent, int dimensions, unsigned flags = 0) {
  const std::vector<float> texels = randomTexels(volumeOf(extent));
  const Array<float> array(extent, texels, flags);
  const Model model{texels.data(),
                    {int(extent.width), dimensions > 1 ? int(extent.height) : 1,
                     dimensions > 2 ? int(extent.depth) : 1},
                    dimensions};
  compareModes<geometry>(array.resource(), model, flags & cudaArrayLayered ? extent.depth : 1);
}

/// A filter reads both texels of a row at once, unless rows are too short or the border is not 0.
template <Geometry geometry, typename Integer>
void testNormalized(cudaExtent extent, int dimensions) {
  constexpr int largest = std::numeric_limits<Integer>::max();
  std::vector<Integer> integers(volumeOf(extent));
  std::vector<float> texels;
  for (Integer &integer : integers) {
    integer = randomInt(0, largest);
    texels.push_back(static_cast<float>(integer) / largest);
  }
  const Array<Integer> array(extent, integers);
  const Model model{
      texels.data(),
      {int(extent.width), std::max<int>(extent.height, 1), std::max<int>(extent.depth, 1)},
      dimensions};
  for (const float border : {0.0f, 1.0f})
    compareModes<geometry>(array.resource(), model, 1, cudaReadModeNormalizedFloat, border);
}

void testPitchedMemory() {
  constexpr int width = 11, height = 6;
  const std::vector<float> texels = randomTexels(width * height);
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypePitch2D;
  auto &pitched = resource.res.pitch2D;
  pitched = {nullptr, cudaCreateChannelDesc<float>(), width, height, 0};
  CHECK_CUDA(cudaMallocPitch(&pitched.devPtr, &pitched.pitchInBytes, width * 4, height));
  CHECK_CUDA(cudaMemcpy2D(pitched.devPtr, pitched.pitchInBytes, texels.data(), width * 4, width * 4,
                          height, cudaMemcpyHostToDevice));
  compareModes<Plane>(resource, {texels.data(), {width, height, 1}, 2});
  CHECK_CUDA(cudaFree(pitched.devPtr));
}

float4 sampleAt(const Array<float> &array, const cudaTextureDesc &settings, float x, float y) {
  Managed<float4> points(count), results(count);
  points[0] = {x, y, 0, 0};
  sample<Plane><<<1, 64>>>(Texture(array.resource(), settings), points, results);
  CHECK_KERNELS();
  return results[0];
}

void testExtremes() {
  const cudaTextureDesc linear = settingsOf(cudaAddressModeClamp, cudaFilterModeLinear);
  const Array<float> ramp({2, 2, 0}, {0, 256, 0, 256});
  CHECK_EQ(sampleAt(ramp, linear, 0.5f + 77.4f / 256, 1).x, 77.0f);
  CHECK_EQ(sampleAt(ramp, linear, 0.5f + 77.6f / 256, 1).x, 78.0f);

  CHECK_EQ(sampleAt(ramp, linear, 0.5f + 76.5f / 256, 1).x, 77.0f);
  // 3/256 * 1/2 is rounded up for the last texel, and so down for the one above it.
  const Array<float> corners({2, 2, 0}, {0, 256, 0, 256000});
  CHECK_EQ(sampleAt(corners, linear, 0.5f + 3.0f / 256, 1).x, 2001.0f);

  const Array<float> flat({2, 2, 0}, {0.1f, 0.1f, 0.1f, 0.1f});
  for (int step = 0; step < 20; ++step)
    CHECK_EQ(sampleAt(flat, linear, 0.5f + step / 19.0f, 0.5f + step / 23.0f).x, 0.1f);

  const Array<float> wild({2, 2, 0}, {5, INFINITY, NAN, 7});
  CHECK_EQ(sampleAt(wild, linear, 0.5f, 0.5f).x, 5.0f);
  for (const auto filter : {cudaFilterModePoint, cudaFilterModeLinear}) {
    const cudaTextureDesc clamped = settingsOf(cudaAddressModeClamp, filter);
    CHECK_EQ(sampleAt(wild, clamped, INFINITY, 3e38f).x, 7.0f);
    CHECK_EQ(sampleAt(wild, clamped, -INFINITY, NAN).x, 5.0f);
    for (const auto mode : {cudaAddressModeWrap, cudaAddressModeMirror})
      CHECK_EQ(sampleAt(flat, settingsOf(mode, filter, true), -3e38f, INFINITY).x, 0.1f);
  }
}

/// Each lane has a texture of its own.
__global__ void sampleMany(const cudaTextureObject_t *textures, float *results) {
  results[threadIdx.x] = tex1D<float>(textures[threadIdx.x % 3], 1.25f);
}

void testHandlesThatDiffer() {
  const Array<float> first({3, 0, 0}, {10, 20, 30});
  const Array<unsigned char> second({2, 0, 0}, {0, 255});
  cudaTextureDesc normalizing = settingsOf(cudaAddressModeClamp, cudaFilterModeLinear);
  normalizing.readMode = cudaReadModeNormalizedFloat;
  const Texture nearest(first.resource(), settingsOf(cudaAddressModeClamp));
  const Texture wrapped(first.resource(),
                        settingsOf(cudaAddressModeWrap, cudaFilterModePoint, true));
  const Texture bytes(second.resource(), normalizing);
  const DeviceBuffer<cudaTextureObject_t> textures({nearest, wrapped, bytes});
  Managed<float> results(40);
  sampleMany<<<1, 40>>>(textures, results);
  CHECK_KERNELS();
  for (int i = 0; i < 40; ++i)
    CHECK_NEAR(results[i], i % 3 == 0 ? 20 : i % 3 == 1 ? 10 : 0.75f, 1e-4);
}

int main() {
  testArray<Line>({7, 0, 0}, 1);
  testArray<Line>({1, 0, 0}, 1);
  testArray<Plane>({5, 8, 0}, 2);
  testArray<Volume>({3, 4, 6}, 3);
  testArray<Lines>({6, 0, 3}, 1, cudaArrayLayered);
  testArray<Planes>({4, 3, 5}, 2, cudaArrayLayered);
  testArray<Gather>({6, 5, 0}, 2, cudaArrayTextureGather);
  testNormalized<Line, unsigned char>({8, 0, 0}, 1);
  testNormalized<Plane, unsigned char>({7, 3, 0}, 2);
  testNormalized<Plane, unsigned char>({13, 3, 0}, 2);
  testNormalized<Volume, unsigned short>({5, 3, 4}, 3);
  testPitchedMemory();
  testExtremes();
  testHandlesThatDiffer();
}
