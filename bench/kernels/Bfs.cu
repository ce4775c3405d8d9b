// Breadth-first search of a random graph, with a thread for each node and two launches a level.

__global__ void expand(int nodes, const int *starts, const int *edges, unsigned char *frontier,
                       unsigned char *next, const unsigned char *visited, int *depths) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node < nodes && frontier[node]) {
    frontier[node] = 0;
    for (int i = starts[node]; i < starts[node + 1]; ++i) {
      int neighbour = edges[i];
      if (!visited[neighbour]) {
        depths[neighbour] = depths[node] + 1;
        next[neighbour] = 1;
      }
    }
  }
}

__global__ void advance(int nodes, unsigned char *frontier, unsigned char *next,
                        unsigned char *visited) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node < nodes && next[node]) {
    frontier[node] = visited[node] = 1;
    next[node] = 0;
  }
}

const Benchmark benchmark(Bound::Memory, [](Workload &work) {
  const int nodes = 200'000, threads = 512;
  std::vector<int> starts{0};
  for (int node = 0; node < nodes; ++node)
    starts.push_back(starts.back() + 2 + work.random() % 9);
  const auto edges = work.integers(starts.back(), nodes);

  std::vector<unsigned char> none(nodes), source(nodes);
  std::vector<int> unknown(nodes, -1), order{0};
  source[0] = 1;
  unknown[0] = 0;
  auto reached = source;
  auto depths = unknown;
  for (std::size_t at = 0; at < order.size(); ++at)
    for (int i = starts[order[at]]; i < starts[order[at] + 1]; ++i)
      if (!std::exchange(reached[edges[i]], 1)) {
        depths[edges[i]] = depths[order[at]] + 1;
        order.push_back(edges[i]);
      }

  const auto graph = work.input(starts), targets = work.input(edges);
  const auto frontier = work.updated(source, none), next = work.updated(none, none);
  const auto visited = work.updated(source, reached);
  const auto result = work.updated(unknown, depths);
  const int blocks = blocksFor(nodes, threads);
  for (int level = 0; level <= depths[order.back()]; ++level) {
    work.launch(TWINS(expand), blocks, threads, nodes, graph, targets, frontier, next, visited,
                result);
    work.launch(TWINS(advance), blocks, threads, nodes, frontier, next, visited);
  }
});
