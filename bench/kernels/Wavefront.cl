#define TILE 32

KERNEL void align(int n, int diagonal, int firstColumn, int penalty, __global const int *similarity,
                  __global int *scores) {
  __local int cells[TILE + 1][TILE + 1], gains[TILE][TILE];
  index_t t = get_local_id(0), pitch = n + 1;
  index_t left = (firstColumn + get_group_id(0)) * TILE, top = diagonal * TILE - left;
  __global int *corner = scores + top * pitch + left;
  for (int y = 0; y < TILE; ++y)
    gains[y][t] = similarity[(top + y) * n + left + t];
  if (t == 0)
    cells[0][0] = corner[0];
  cells[0][t + 1] = corner[t + 1];
  cells[t + 1][0] = corner[(t + 1) * pitch];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 0; step < 2 * TILE - 1; ++step) {
    int y = step - t;
    if (y >= 0 && y < TILE)
      cells[y + 1][t + 1] =
          max(cells[y][t] + gains[y][t], max(cells[y + 1][t], cells[y][t + 1]) - penalty);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int y = 1; y <= TILE; ++y)
    corner[y * pitch + t + 1] = cells[y][t + 1];
}
