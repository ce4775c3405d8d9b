KERNEL void assign(int n, int features, int clusters, __global const float *points,
                   __global const float *centres, __global int *membership) {
  index_t i = get_global_id(0);
  if (i >= n)
    return;
  int best = 0;
  float least = INFINITY;
  for (int c = 0; c < clusters; ++c) {
    float distance = 0;
    for (int f = 0; f < features; ++f) {
      float difference = points[i * features + f] - centres[c * features + f];
      distance += difference * difference;
    }
    if (distance < least) {
      least = distance;
      best = c;
    }
  }
  membership[i] = best;
}
