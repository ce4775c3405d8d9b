#include "Model.h"

namespace harness {
namespace {

using testing::Each;
using testing::ElementsAre;

const std::string extensions = withHalf + R"(
  #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
  #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
)";

/// A call that updates `*p` with `x`, and gives the old value.
struct Update {
  Type type;
  std::string call;
  std::string operation; ///< What `combine` calls it, or sub, inc, dec or exchange.

  [[nodiscard]] Word operand(std::mt19937_64 &random) const {
    return draw(type, operation, random);
  }
  [[nodiscard]] Word apply(Word old, Word x) const {
    if (operation == "exchange")
      return x;
    if (operation == "inc" || operation == "dec")
      return type.wrap(old + (operation == "inc" ? 1 : -1));
    if (operation == "sub")
      return combine(type, "add", old, type.kind == Type::Real ? x ^ (Word{1} << 63) : -x);
    return combine(type, operation, old, x);
  }
};

/// Whether the steps, each from its first value to its second, form one path from `start` to `end`
/// as far as counting tells.
bool formPath(const std::vector<std::pair<Word, Word>> &steps, Word start, Word end) {
  std::vector<Word> left{end};
  std::vector<Word> reached{start};
  for (const auto &[from, to] : steps) {
    left.push_back(from);
    reached.push_back(to);
  }
  std::ranges::sort(left);
  std::ranges::sort(reached);
  return left == reached;
}

/// Each update goes to `places` objects, which a group's work-items share in turn. Groups share
/// global ones.
void expectUpdates(const std::vector<Update> &updates, const std::string &space, size_t places,
                   bool isC11) {
  constexpr size_t items = 111;
  const bool isLocal = space == "local";
  std::string source = extensions + fmt::format(R"(
    kernel void updates(global ulong *words, global ulong *objects, int order, int scope) {{
      local ulong copies[{0}];
      const size_t id = get_global_id(0);
      {1} ulong *all = {2};
      if ({3} && id < {0})
        copies[id] = objects[id];
      barrier(CLK_LOCAL_MEM_FENCE);
  )",
                                                updates.size() * places, space,
                                                isLocal ? "copies" : "objects", isLocal);
  std::mt19937_64 random(updates.size());
  std::vector<Word> operands;
  for (size_t index = 0; index < updates.size(); ++index) {
    const Update &update = updates[index];
    const bool isReal = update.type.kind == Type::Real;
    source += fmt::format(
        R"({{
          volatile {0} {1}{2} *p = (volatile {0} {1}{2} *)(all + {3} + id % {4});
          const {2} x = {5}(words[{6} + id]);
          {2} old;
          {7};
          words[{6} + id] = {8};
        }})",
        space, isC11 ? "atomic_" : "", update.type.name, index * places, places,
        isReal ? "as_double" : "", index * items, update.call,
        isReal ? "as_ulong((double)old)" : "old");
    for (size_t item = 0; item < items; ++item)
      operands.push_back(update.operand(random));
  }
  source += fmt::format(R"(
      barrier(CLK_LOCAL_MEM_FENCE);
      if ({} && id < {})
        objects[id] = copies[id];
    }}
    kernel void widen(global ulong *objects) {{)",
                        isLocal, updates.size() * places);
  // Zeros would be a poor start for `and`, and for the minimum without a sign.
  std::vector<Word> starts;
  for (const Update &update : updates)
    for (size_t place = 0; place < places; ++place) {
      const bool isReal = update.type.kind == Type::Real;
      source +=
          fmt::format("objects[{0}] = {1}(({2})*(global {3} *)(objects + {0}));\n", starts.size(),
                      isReal ? "as_ulong" : "", isReal ? "double" : "long", update.type.name);
      starts.push_back(isReal ? 0 : update.type.wrap(~Word{2}));
    }

  const Program program = build(source + "}", isC11 ? version3 : "");
  const Buffer<Word> words(operands);
  const Buffer<Word> objects(starts);
  ASSERT_LE(starts.size(), items);
  run(program, "updates", {.global = {items}, .local = {isLocal ? items : items / 3}}, words,
      objects, 4, 2);
  run(program, "widen", {.global = {1}}, objects);
  const std::vector<Word> olds = words.read();
  const std::vector<Word> ends = objects.read();
  for (size_t object = 0; object < starts.size(); ++object) {
    const Update &update = updates[object / places];
    std::vector<std::pair<Word, Word>> steps;
    for (size_t item = object % places; item < items; item += places) {
      const size_t at = (object / places * items) + item;
      steps.emplace_back(olds[at], update.apply(olds[at], operands[at]));
    }
    EXPECT_TRUE(formPath(steps, starts[object], ends[object]))
        << update.call << " of " << space << " " << update.type.name;
  }
}

std::vector<Update> oldUpdates(const std::string &prefix, const std::vector<Type> &chosen) {
  std::vector<Update> updates;
  for (const Type &type : chosen) {
    updates.push_back({type, fmt::format("old = {}_xchg(p, x)", prefix), "exchange"});
    if (type.kind == Type::Real)
      continue;
    for (const char *name : {"add", "sub", "min", "max", "and", "or", "xor"})
      updates.push_back({type, fmt::format("old = {}_{}(p, x)", prefix, name), name});
    for (const char *name : {"inc", "dec"})
      updates.push_back({type, fmt::format("old = {}_{}(p)", prefix, name), name});
    updates.push_back(
        {type, fmt::format("do old = *p; while ({}_cmpxchg(p, old, old + x) != old)", prefix),
         "add"});
  }
  return updates;
}

std::vector<Update> newUpdates(const std::vector<Type> &chosen) {
  // Successive calls go round these, which have a prime number.
  const std::vector<std::string> endings{"",
                                         ", memory_order_relaxed, memory_scope_device",
                                         ", memory_order_acquire",
                                         ", memory_order_release, memory_scope_all_devices",
                                         ", (memory_order)order, (memory_scope)scope",
                                         ", memory_order_acq_rel",
                                         ", memory_order_seq_cst, memory_scope_device"};
  std::vector<Update> updates;
  for (const Type &type : chosen) {
    for (const std::string name : {"exchange", "add", "sub", "min", "max", "and", "or", "xor"}) {
      const std::string &ending = endings[updates.size() % endings.size()];
      if (type.kind != Type::Real || (name != "and" && !name.ends_with("or")))
        updates.push_back(
            {type,
             fmt::format("old = atomic_{}{}{}(p, x{})", name == "exchange" ? "" : "fetch_", name,
                         ending.empty() ? "" : "_explicit", ending),
             name});
    }
    if (type.name == "half")
      continue;
    updates.push_back(
        {type, "old = atomic_load(p); while (!atomic_compare_exchange_weak(p, &old, old + x)) {}",
         "add"});
    updates.push_back({type,
                       "old = 7; while (!atomic_compare_exchange_strong_explicit(p, &old, old - x, "
                       "memory_order_acq_rel, memory_order_relaxed, memory_scope_device)) {}",
                       "sub"});
  }
  return updates;
}

TEST(Atomics, OfVersionOne) {
  expectUpdates(oldUpdates("atomic", types({"int", "uint", "float"})), "global", 1, false);
  expectUpdates(oldUpdates("atom", types({"int", "ulong"})), "local", 3, false);
}

TEST(Atomics, OfC11) {
  expectUpdates(newUpdates(types({"int", "ulong", "half", "float"})), "global", 3, true);
  expectUpdates(newUpdates(types({"uint", "long", "double"})), "local", 1, true);
}

TEST(AtomicSweep, EveryTypeAndSpace) {
  for (const char *space : {"global", "local"})
    for (const size_t places : {1, 2}) {
      expectUpdates(oldUpdates("atomic", types({"int", "uint", "float"})), space, places, false);
      expectUpdates(oldUpdates("atom", types({"int", "uint", "long", "ulong"})), space, places,
                    false);
      expectUpdates(newUpdates(types({"int", "uint", "long", "ulong"})), space, places, true);
      expectUpdates(newUpdates(types({"half", "float", "double"})), space, places, true);
    }
}

TEST(Atomics, OfRealsAreReported) {
  // The queries of cl_ext_float_atomics, with every operation in both spaces.
  for (const cl_device_info query : {0x4231, 0x4232, 0x4233})
    EXPECT_EQ(ask<cl_bitfield>(clGetDeviceInfo, device(), query), 0x70007U);
}

TEST(Atomics, LoadsStoresAndFlags) {
  const Program program = build(extensions + R"(
    #define TRY(T, at) { \
      volatile atomic_##T *p = (volatile global atomic_##T *)(objects + id); \
      atomic_store_explicit(p, id, memory_order_relaxed); \
      T sum = atomic_load(p); \
      atomic_store(p, sum + 1); \
      sum += atomic_load_explicit(p, memory_order_acquire); \
      atomic_store_explicit(p, sum, memory_order_release, memory_scope_work_group); \
      atomic_store_explicit(p, atomic_load_explicit(p, order, memory_scope_device) + 1, order); \
      out[id * 7 + at] = atomic_load_explicit(p, memory_order_relaxed) - 2 * id; \
    }
    kernel void access(global int *out, global ulong *objects, int relaxed) {
      const int id = get_global_id(0);
      const memory_order order = relaxed;
      TRY(int, 0) TRY(ulong, 1) TRY(float, 2) TRY(double, 3) TRY(half, 4)

      volatile global atomic_flag *flag = (volatile global atomic_flag *)(objects + id);
      atomic_flag_clear(flag);
      int set = atomic_flag_test_and_set(flag);
      set += 2 * atomic_flag_test_and_set_explicit(flag, memory_order_acquire);
      atomic_flag_clear_explicit(flag, order, memory_scope_device);
      out[id * 7 + 5] = set + atomic_flag_test_and_set_explicit(flag, order, memory_scope_device);

      // It compares bits, and tells what it found.
      volatile global atomic_float *real = (volatile global atomic_float *)(objects + id);
      atomic_init(real, -0.0f);
      float expected = 0.0f;
      const bool first = atomic_compare_exchange_strong(real, &expected, 1.0f);
      const bool second = atomic_compare_exchange_strong(real, &expected, NAN);
      atomic_fetch_min(real, 2.0f);
      atomic_fetch_max(real, NAN);
      out[id * 7 + 6] = !first && second ? atomic_load(real) : 0;
    })",
                                version3);
  const Buffer<int> out(37 * 7);
  run(program, "access", {.global = {37}, .local = {37}}, out, Buffer<cl_ulong>(37), 0);
  EXPECT_THAT(out.read(), Each(2));
}

TEST(Atomics, SpinLocks) {
  const Program program = build(R"(
    kernel void old(volatile global int *lock, global int *count) {
      while (atomic_cmpxchg(lock, 0, 1) != 0) {}
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      ++*count;
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      atomic_xchg(lock, 0);
    }
    kernel void flag(global atomic_flag *lock, global int *count) {
      while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire)) {}
      ++*count;
      atomic_flag_clear_explicit(lock, memory_order_release);
    }
    kernel void swap(global atomic_int *lock, global int *count) {
      for (int free = 0; !atomic_compare_exchange_weak(lock, &free, 1);)
        free = 0;
      ++*count;
      atomic_store(lock, 0);
    }
    kernel void ticket(global atomic_int *lock, global int *count) {
      const int own = atomic_fetch_add(lock, 1);
      while (atomic_load(lock + 1) != own) {}
      ++*count;
      atomic_fetch_add(lock + 1, 1);
    }
    kernel void inGroup(global int *unused, global int *count) {
      local int lock, sum;
      if (get_local_id(0) == 0)
        lock = sum = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      while (atomic_xchg(&lock, 1) != 0) {}
      ++sum;
      atomic_xchg(&lock, 0);
      const int all = work_group_reduce_add(1);
      if (get_local_id(0) == 0 && sum == all)
        atomic_add(count, sum);
    })",
                                version3);
  for (const char *name : {"old", "flag", "swap", "ticket", "inGroup"}) {
    const Buffer<int> count(1);
    run(program, name, {.global = {280}, .local = {70}}, Buffer<int>(2), count);
    EXPECT_THAT(count.read(), ElementsAre(280)) << name;
  }
}

TEST(Atomics, GroupsWaitForEarlierOnes) {
  const Program program = build(R"(
    kernel void chain(global int *sums, volatile global atomic_int *done, int order, uint flags) {
      const int group = get_group_id(0), own = work_group_reduce_add(group);
      if (get_local_id(0) != 0)
        return;
      while (atomic_load_explicit(done, memory_order_relaxed) != group) {}
      if (group % 3 == 0)
        read_mem_fence(CLK_GLOBAL_MEM_FENCE);
      else
        atomic_work_item_fence(flags, (memory_order)order, memory_scope_device);
      sums[group + 1] = sums[group] + own;
      atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_relaxed, memory_scope_work_group);
      if (group % 2 == 0)
        write_mem_fence(CLK_GLOBAL_MEM_FENCE);
      else
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
      atomic_store_explicit(done, group + 1, memory_order_relaxed);
    })",
                                version3);
  const Buffer<int> sums(51);
  run(program, "chain", {.global = {50 * 40}, .local = {40}}, sums, Buffer<int>(1), 2, 2);
  EXPECT_EQ(sums.read().back(), 40 * 49 * 50 / 2);
}

} // namespace
} // namespace harness
