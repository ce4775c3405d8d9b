KERNEL void toGrey(int width, int height, __global const uchar4 *in, __global uchar *grey) {
  index_t x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) {
    uchar4 pixel = in[y * width + x];
    grey[y * width + x] = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8;
  }
}

KERNEL void sobel(int width, int height, __global const uchar *grey, __global uchar *out) {
  index_t x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height)
    return;
  int left = max((int)x - 1, 0), right = min((int)x + 1, width - 1);
  __global const uchar *up = grey + max((int)y - 1, 0) * width, *row = grey + y * width;
  __global const uchar *down = grey + min((int)y + 1, height - 1) * width;
  int across = up[right] + 2 * row[right] + down[right] - up[left] - 2 * row[left] - down[left];
  int along = down[left] + 2 * down[x] + down[right] - up[left] - 2 * up[x] - up[right];
  out[y * width + x] = min(abs(across) + abs(along), 255u);
}
