float uniform(ulong *state) {
  *state = *state * 6364136223846793005UL + 1442695040888963407UL;
  uint mixed = ((*state >> 18) ^ *state) >> 27, turn = *state >> 59;
  mixed = mixed >> turn | mixed << (-turn & 31);
  return ((mixed >> 8) + 1) * 0x1p-24f;
}

KERNEL void simulate(int paths, int steps, float drift, float volatility, __global float *payoffs) {
  index_t path = get_global_id(0);
  if (path >= paths)
    return;
  ulong state = path * 0x9e3779b97f4a7c15UL;
  float price = 1, sum = 0;
  for (int step = 0; step < steps; step += 2) {
    float radius = volatility * sqrt(-2 * log(uniform(&state)));
    float angle = 6.2831853f * uniform(&state);
    sum += price *= exp(drift + radius * cos(angle));
    sum += price *= exp(drift + radius * sin(angle));
  }
  payoffs[path] = fmax(sum / steps - 1, 0);
}
