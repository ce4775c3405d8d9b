__constant sampler_t bilinear =
    CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

KERNEL void turn(int side, float cosine, float sine, __read_only image2d_t picture,
                 __global uchar4 *out) {
  index_t x = get_global_id(0), y = get_global_id(1);
  if (x >= side || y >= side)
    return;
  float u = (x + 0.5f) / side - 0.5f, v = (y + 0.5f) / side - 0.5f;
  float2 at = (float2)(u * cosine - v * sine + 0.5f, v * cosine + u * sine + 0.5f);
  out[y * side + x] = convert_uchar4(read_imagef(picture, bilinear, at) * 255 + 0.5f);
}
