KERNEL void convolve(int total, int inputs, int outputs, int height, int width, int taps,
                     __global const float *in, __global const float *weights, __global float *out) {
  index_t i = get_global_id(0);
  if (i >= total)
    return;
  int x = i % width, y = i / width % height;
  int filter = i / (width * height) % outputs, image = i / (width * height * outputs);
  float sum = 0;
  for (int c = 0; c < inputs; ++c)
    for (int dy = 0; dy < taps; ++dy)
      for (int dx = 0; dx < taps; ++dx) {
        int row = y + dy - taps / 2, column = x + dx - taps / 2;
        if (row >= 0 && row < height && column >= 0 && column < width)
          sum += in[((image * inputs + c) * height + row) * width + column] *
                 weights[((filter * inputs + c) * taps + dy) * taps + dx];
      }
  out[i] = fmax(sum, 0);
}
