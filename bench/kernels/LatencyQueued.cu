// Many launches and one wait, with next to nothing to do. The time is that of one launch.

__global__ void tally(int *counts) { ++counts[threadIdx.x]; }

const Benchmark benchmark(Bound::Launch, [](Workload &work) {
  work.repeats = 1000;
  work.launch(TWINS(tally), 1, 32,
              work.updated(std::vector<int>(32), std::vector<int>(32, work.repeats)));
});
