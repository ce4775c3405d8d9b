#define BITS 9
#define POINTS (1 << BITS)

uint reversed(uint x) {
  x = (x & 0x5555) << 1 | (x >> 1 & 0x5555);
  x = (x & 0x3333) << 2 | (x >> 2 & 0x3333);
  x = (x & 0x0f0f) << 4 | (x >> 4 & 0x0f0f);
  return ((x & 0xff) << 8 | x >> 8) >> (16 - BITS);
}

KERNEL void fft(__global const float2 *twiddles, __global const float2 *in, __global float2 *out) {
  __local float2 data[POINTS];
  index_t t = get_local_id(0), first = get_group_id(0) * POINTS;
  for (index_t i = t; i < POINTS; i += get_local_size(0))
    data[reversed(i)] = in[first + i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int stage = 0; stage < BITS; ++stage) {
    index_t span = 1 << stage, position = t & (span - 1);
    index_t low = ((t >> stage) << (stage + 1)) + position, high = low + span;
    float2 w = twiddles[position << (BITS - 1 - stage)], a = data[low], b = data[high];
    float2 turned = (float2)(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
    data[low] = a + turned;
    data[high] = a - turned;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (index_t i = t; i < POINTS; i += get_local_size(0))
    out[first + i] = data[i];
}
