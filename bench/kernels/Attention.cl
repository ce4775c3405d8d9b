#define WIDTH 64
#define TILE 32

KERNEL void attention(int length, float scale, __global const float *q, __global const float *k,
                      __global const float *v, __global float *out) {
  __local float keys[TILE][WIDTH], values[TILE][WIDTH];
  index_t head = get_group_id(1) * length * WIDTH, row = get_global_id(0);
  float query[WIDTH], sums[WIDTH], scores[TILE];
  for (int d = 0; d < WIDTH; ++d) {
    query[d] = q[head + row * WIDTH + d] * scale;
    sums[d] = 0;
  }
  float largest = -INFINITY, total = 0;
  for (int start = 0; start < length; start += TILE) {
    for (index_t i = get_local_id(0); i < TILE * WIDTH; i += get_local_size(0)) {
      keys[i / WIDTH][i % WIDTH] = k[head + start * WIDTH + i];
      values[i / WIDTH][i % WIDTH] = v[head + start * WIDTH + i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float before = largest;
    for (int j = 0; j < TILE; ++j) {
      float score = 0;
      for (int d = 0; d < WIDTH; ++d)
        score += query[d] * keys[j][d];
      scores[j] = score;
      largest = fmax(largest, score);
    }
    float correction = exp(before - largest);
    total *= correction;
    for (int d = 0; d < WIDTH; ++d)
      sums[d] *= correction;
    for (int j = 0; j < TILE; ++j) {
      float weight = exp(scores[j] - largest);
      total += weight;
      for (int d = 0; d < WIDTH; ++d)
        sums[d] += weight * values[j][d];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int d = 0; d < WIDTH; ++d)
    out[head + row * WIDTH + d] = sums[d] / total;
}
