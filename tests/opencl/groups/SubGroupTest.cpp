#include "Model.h"

#include <bit>

namespace harness {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

/// Each group ends in a partial sub-group, whatever their size.
const Range odd{.global = {21, 15}, .local = {7, 5}};
const Range whole{.global = {384}, .local = {64}};
/// Groups of 45, 18, 15 and 6.
const Range nonUniform{.global = {22, 4, 3}, .local = {5, 3, 3}};

const Type &uintType() {
  static const Type type = types({"uint"}).front();
  return type;
}

/// A bit for each rank whose value `holds`.
Word ballotOf(const Member &member, const std::function<bool(Word)> &holds) {
  Word bits = 0;
  for (size_t rank = 0; rank < member.values.size(); ++rank)
    bits |= member.at(rank) && holds(*member.at(rank)) ? Word{1} << rank : 0;
  return bits;
}

size_t leaderOf(const Member &member) {
  return std::countr_zero(ballotOf(member, [](Word) { return true; }));
}

std::vector<Trial> uniformTrials(const std::vector<Type> &chosen) {
  std::vector<Trial> trials;
  for (const Type &type : chosen) {
    for (const char *operation : {"add", "min", "max"})
      addFolds(trials, "sub_group", type, operation);
    trials.push_back(
        {type, "sub_group_broadcast(x, one + 1)", [](const Member &own) { return own.at(2); }});
    trials.push_back({type, fmt::format("sub_group_broadcast(({0}3)(0, 0, x), 1).z", type.name),
                      [](const Member &own) { return own.at(1); }});
  }
  trials.push_back({uintType(), "sub_group_any(x)",
                    [](const Member &own) { return own.fold(uintType(), "logical_or", 0, 32); },
                    "logical_or"});
  trials.push_back({uintType(), "sub_group_all(x)",
                    [](const Member &own) { return own.fold(uintType(), "logical_and", 0, 32); },
                    "logical_and"});
  return trials;
}

std::vector<Trial> arithmeticTrials(const std::vector<Type> &chosen, size_t size) {
  std::vector<Trial> trials;
  for (const Type &type : chosen)
    for (const std::string &operation : operationsOn(type)) {
      addFolds(trials, "sub_group_non_uniform", type, operation);
      const size_t cluster = std::max<size_t>(1, size >> (trials.size() / 4 % 6));
      trials.push_back({type,
                        fmt::format("sub_group_clustered_reduce_{}(x, {})", operation, cluster),
                        [=](const Member &own) {
                          const size_t first = own.rank / cluster * cluster;
                          return own.fold(type, operation, first, first + cluster);
                        },
                        operation});
    }
  return trials;
}

std::vector<Trial> shuffleTrials(const std::vector<Type> &chosen, size_t size) {
  std::vector<Trial> trials;
  for (const Type &type : chosen) {
    const auto add = [&](const std::string &call, const std::function<size_t(size_t)> &from) {
      trials.push_back({type, call, [=](const Member &own) { return own.at(from(own.rank)); }});
    };
    add("sub_group_shuffle(x, rank * one * 5 % 7)", [](size_t rank) { return rank * 5 % 7; });
    add("sub_group_shuffle_xor(x, 5)", [](size_t rank) { return rank ^ 5; });
    add("sub_group_shuffle_up(x, rank % 3)", [](size_t rank) { return rank - (rank % 3); });
    add("sub_group_shuffle_down(x, 3 * one)", [](size_t rank) { return rank + 3; });
    add("sub_group_rotate(x, -3 * one)", [=](size_t rank) { return (rank - 3) % size; });
    add("sub_group_clustered_rotate(x, 7, 4)",
        [](size_t rank) { return (rank / 4 * 4) + ((rank + 7) % 4); });
    add("sub_group_non_uniform_broadcast(x, 2 * one)", [](size_t) { return 2; });
    trials.push_back({type, "sub_group_broadcast_first(x)",
                      [](const Member &own) { return own.at(leaderOf(own)); }});
  }
  return trials;
}

std::vector<Trial> voteTrials(size_t size) {
  std::vector<Trial> trials;
  const auto add = [&](const std::string &expression, const auto &expected,
                       const std::string &operation = "add") {
    trials.push_back({uintType(), expression,
                      [=](const Member &own) -> std::optional<Word> { return expected(own); },
                      operation});
  };
  const auto isSet = [](Word value) { return value != 0; };
  const auto below = [](size_t rank) { return (Word{1} << rank) - 1; };
  const auto x = [](const Member &own) { return *own.at(own.rank); };
  const Word all = below(size);
  using Own = const Member &;

  add("get_sub_group_id()", [](Own own) { return own.index; });
  add("get_sub_group_local_id()", [](Own own) { return own.rank; });
  add("get_sub_group_size()", [](Own own) { return own.values.size(); });
  add("get_max_sub_group_size()", [=](Own) { return size; });
  add("get_num_sub_groups()", [=](Own own) { return (own.group.items.size() + size - 1) / size; });

  add("sub_group_elect()", [](Own own) { return own.rank == leaderOf(own); });
  add("sub_group_non_uniform_any(x)", [=](Own own) { return ballotOf(own, isSet) != 0; }, "or");
  add(
      "sub_group_non_uniform_all(x)",
      [](Own own) { return ballotOf(own, std::logical_not()) == 0; }, "logical_and");
  for (const std::string type : {"uint", "long", "double"})
    add(
        fmt::format("sub_group_non_uniform_all_equal(({})x * 4096)", type),
        [=](Own own) {
          const Word seen = type == "uint" ? below(20) : below(32);
          return ballotOf(own, [&](Word other) { return ((other ^ x(own)) & seen) != 0; }) == 0;
        },
        "or");
  add("sub_group_non_uniform_all_equal(NAN * one)", [](Own) { return 0; });
  add("sub_group_non_uniform_all_equal(rank % 2 ? 0.0f : -0.0f)", [](Own) { return 1; });

  add("sub_group_ballot(x).x", [=](Own own) { return ballotOf(own, isSet); }, "xor");
  add("any(sub_group_ballot(1).yzw != 0)", [](Own) { return 0; });
  add("sub_group_inverse_ballot((uint4)(0x5a5a3cc3 * one, 0, 0, 0))",
      [](Own own) { return 0x5a5a3cc3 >> own.rank & 1; });
  add("sub_group_ballot_bit_extract((uint4)x, 6 * one)", [=](Own own) { return x(own) >> 6 & 1; });
  add("sub_group_ballot_bit_count((uint4)x)", [=](Own own) { return std::popcount(x(own) & all); });
  add("sub_group_ballot_inclusive_scan((uint4)x)",
      [=](Own own) { return std::popcount(x(own) & below(own.rank + 1)); });
  add("sub_group_ballot_exclusive_scan((uint4)x)",
      [=](Own own) { return std::popcount(x(own) & below(own.rank)); });
  add("sub_group_ballot_find_lsb((uint4)(x | 128))",
      [=](Own own) { return std::countr_zero(x(own) | 128); });
  add("sub_group_ballot_find_msb((uint4)(x | 1))",
      [=](Own own) { return std::bit_width((x(own) | 1) & all) - 1; });
  add("get_sub_group_eq_mask().x", [](Own own) { return Word{1} << own.rank; });
  add("get_sub_group_lt_mask().x", [=](Own own) { return below(own.rank); });
  add("get_sub_group_le_mask().x", [=](Own own) { return below(own.rank + 1); });
  add("get_sub_group_gt_mask().x", [=](Own own) { return all & ~below(own.rank + 1); });
  add("get_sub_group_ge_mask().x", [=](Own own) { return all & ~below(own.rank); });
  return trials;
}

TEST(SubGroups, UniformFunctions) {
  expectTrials(uniformTrials(types({"char", "ulong", "half", "float"})), {odd, 32});
  expectTrials(uniformTrials(types({"int"})), {nonUniform, 8});
  expectTrials(uniformTrials(types({"double"})), {whole, 16});
}

TEST(SubGroups, ArithmeticOfSome) {
  expectTrials(arithmeticTrials(types({"int"}), 32), {odd, 32, true});
  expectTrials(arithmeticTrials(types({"float"}), 16), {whole, 16, true});
}

TEST(SubGroups, Shuffles) {
  expectTrials(shuffleTrials(types({"char", "uint", "half", "double"}), 32), {whole, 32, true});
  expectTrials(shuffleTrials(types({"long", "float"}), 8), {odd, 8, true});
}

TEST(SubGroups, IdsVotesAndBallots) {
  expectTrials(voteTrials(32), {nonUniform, 32, true});
  expectTrials(voteTrials(16), {odd, 16, true});
}

TEST(SubGroupSweep, EveryTypeAndSize) {
  for (const size_t size : {8, 16, 32}) {
    for (const Type &type : types()) {
      expectTrials(uniformTrials({type}), {odd, size});
      expectTrials(arithmeticTrials({type}, size), {odd, size, true});
    }
    expectTrials(shuffleTrials(types(), size), {odd, size, true});
    expectTrials(voteTrials(size), {whole, size, true});
  }
}

TEST(SubGroups, CountOfTheEnqueuedSize) {
  const Program program = build(R"(
    kernel void count(global uint *out) {
      out[get_global_id(0)] = get_enqueued_num_sub_groups() * 10 + get_num_sub_groups();
    })",
                                version3);
  const Buffer<cl_uint> out(75);
  run(program, "count", {.global = {75}, .local = {70}}, out);
  EXPECT_EQ(out.read().front(), 33U);
  EXPECT_EQ(out.read().back(), 31U);
}

TEST(SubGroups, KernelsOfSeveralSizesShareAFunction) {
  const Program program = build(R"(
    __attribute__((noinline)) uint size(void) { return get_max_sub_group_size(); }
    void work(global uint *out) { out[get_global_id(0)] = size() * 100 + sub_group_reduce_add(1); }
    __attribute__((intel_reqd_sub_group_size(8))) kernel void k8(global uint *out) { work(out); }
    __attribute__((intel_reqd_sub_group_size(16))) kernel void k16(global uint *out) { work(out); }
    kernel void k32(global uint *out) { k8(out); })",
                                version3);
  for (const size_t size : {8, 16, 32}) {
    const std::string name = fmt::format("k{}", size);
    const Buffer<cl_uint> out(64);
    run(program, name, {.global = {64}, .local = {64}}, out);
    EXPECT_THAT(out.read(), Each(size * 101));

    const Kernel kernel = kernelOf(program, name);
    const auto answer = [&](cl_kernel_sub_group_info query, std::vector<size_t> input = {}) {
      size_t value = 0;
      check(clGetKernelSubGroupInfo(kernel, device(), query, input.size() * sizeof(size_t),
                                    input.empty() ? nullptr : input.data(), sizeof(value), &value,
                                    nullptr));
      return value;
    };
    EXPECT_EQ(answer(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, {7, 5}), size);
    EXPECT_EQ(answer(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, {7, 5}), (32 / size) + 1);
    EXPECT_EQ(answer(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, {3}), 3 * size);
    EXPECT_EQ(answer(CL_KERNEL_MAX_NUM_SUB_GROUPS), 1024 / size);
    EXPECT_EQ(answer(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL), size == 32 ? 0 : size);
    EXPECT_EQ(askText(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES),
              size == 32 ? "" : fmt::format("intel_reqd_sub_group_size({})", size));
  }
  EXPECT_THAT(askList<size_t>(clGetDeviceInfo, device(), CL_DEVICE_SUB_GROUP_SIZES_INTEL),
              ElementsAre(8, 16, 32));
}

TEST(SubGroups, AnotherSizeIsRefused) {
  const Program program =
      programOf("\n__attribute__((intel_reqd_sub_group_size(64))) kernel void k() {}");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(logOf(program), HasSubstr("sub-groups of 64"));
  EXPECT_THAT(logOf(program), HasSubstr(":2:"));
}

// The compiler cannot see that a sub-group's work-items all go one way.
TEST(SubGroups, GoTheirOwnWays) {
  for (const int size : {8, 32}) {
    const Program program = build(R"(
      __attribute__((intel_reqd_sub_group_size(SIZE)))
      kernel void ways(global int *turns) {
        local int passed[96];
        const int id = get_local_id(0), next = id - id % SIZE + (id + 1) % SIZE;
        int sum = 0;
        for (int turn = 0; turn < turns[id]; ++turn) {
          if ((turn + turns[id]) % 2 == 0) {
            sum += sub_group_reduce_add(id);
            continue;
          }
          passed[id] = id + turn;
          sub_group_barrier(CLK_LOCAL_MEM_FENCE);
          sum += passed[next] + sub_group_reduce_max(id);
          sub_group_barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, memory_scope_device);
        }
        turns[id] = sum;
      })",
                                  fmt::format("{} -DSIZE={}", version3, size));
    std::vector<int> turns(96);
    std::vector<int> expected(96);
    for (int id = 0; id < 96; ++id) {
      const int first = id - (id % size);
      turns[id] = (id / size * 3 % 5) + 1;
      for (int turn = 0; turn < turns[id]; ++turn)
        expected[id] += (turn + turns[id]) % 2 == 0
                            ? (first * size) + (size * (size - 1) / 2)
                            : first + ((id + 1) % size) + turn + first + size - 1;
    }
    const Buffer<int> buffer(turns);
    run(program, "ways", {.global = {96}, .local = {96}}, buffer);
    EXPECT_EQ(buffer.read(), expected) << size;
  }
}

TEST(SubGroups, ComeTogetherAfterABranchAndInEachTurn) {
  const Program program = build(R"(
    kernel void together(global uint *out, uint turns) {
      const uint rank = get_sub_group_local_id();
      uint sum = 0;
      for (uint turn = 0; turn < turns + rank / 16; ++turn) {
        sum += sub_group_non_uniform_reduce_add(100);
        if ((rank + turn) % 4 == 0)
          sum += sub_group_ballot_bit_count(sub_group_ballot(1));
      }
      out[rank] = sum + sub_group_non_uniform_reduce_add(10000);
    })",
                                version3);
  const Buffer<cl_uint> out(32);
  run(program, "together", {.global = {32}, .local = {32}}, out, cl_uint{4});
  std::vector<cl_uint> expected(32, (4 * 3200) + 8 + 320000);
  for (size_t rank = 16; rank < 32; ++rank)
    expected[rank] += 1600 + (rank % 4 == 0 ? 4 : 0);
  EXPECT_EQ(out.read(), expected);
}

TEST(SubGroups, MakeProgressApart) {
  const Program program = build(R"(
    kernel void relay(global uint *order) {
      local atomic_uint turn;
      if (get_local_id(0) == 0)
        atomic_init(&turn, 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      const uint own = get_num_sub_groups() - 1 - get_sub_group_id();
      while (atomic_load(&turn) != own) {}
      order[get_local_id(0)] = sub_group_broadcast(atomic_load(&turn), 0);
      sub_group_barrier(CLK_LOCAL_MEM_FENCE);
      if (get_sub_group_local_id() == 0)
        atomic_store(&turn, own + 1);
    })",
                                version3);
  const Buffer<cl_uint> order(128);
  run(program, "relay", {.global = {128}, .local = {128}}, order);
  const std::vector<cl_uint> seen = order.read();
  for (size_t id = 0; id < seen.size(); ++id)
    ASSERT_EQ(seen[id], 3 - (id / 32));
}

} // namespace
} // namespace harness
