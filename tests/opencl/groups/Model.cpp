#include "Model.h"

#include <bit>
#include <map>

namespace harness {
namespace {

double realOf(Word word) { return std::bit_cast<double>(word); }
Word wordOf(double real) { return std::bit_cast<Word>(real); }

bool isBelow(const Type &type, Word first, Word second) {
  if (type.kind == Type::Real)
    return realOf(first) < realOf(second);
  return type.kind == Type::Signed ? std::int64_t(first) < std::int64_t(second) : first < second;
}

std::string kernelFor(const std::vector<Trial> &trials, const Setting &setting) {
  std::string source = withHalf;
  if (setting.teamSize != 0 && setting.teamSize != 32)
    source += fmt::format("__attribute__((intel_reqd_sub_group_size({})))\n", setting.teamSize);
  source += fmt::format(R"(
    kernel void trials(global ulong *words, global uchar *calls, ulong items, uint one) {{
      words += get_global_linear_id();
      const uint rank = get_sub_group_local_id();
      if ({}) {{
  )",
                        setting.isPartial ? "calls[get_global_linear_id()]" : "true");
  for (const Trial &trial : trials) {
    const bool isReal = trial.type.kind == Type::Real;
    source += fmt::format("{{ const {0} x = {1}(*words); const {0} y = {2}; *words = {3}; }}\n"
                          "words += items;\n",
                          trial.type.name, isReal ? "as_double" : "", trial.expression,
                          isReal ? "as_ulong((double)y)" : "y");
  }
  return source + "}}";
}

void expectTrial(const Trial &trial, const Setting &setting, const std::vector<cl_uchar> &calls,
                 const Word *inputs, const Word *results) {
  size_t compared = 0;
  for (const Group &group : groupsOf(setting.range)) {
    const size_t size = setting.teamSize != 0 ? setting.teamSize : group.items.size();
    for (size_t first = 0; first < group.items.size(); first += size) {
      const auto items =
          std::span(group.items).subspan(first, std::min(size, group.items.size() - first));
      Member member{group, first / size, 0, {}};
      for (const size_t item : items)
        member.values.push_back(calls[item] != 0 ? std::optional(inputs[item]) : std::nullopt);
      for (const size_t item : items) {
        const auto expected = calls[item] != 0 ? trial.expected(member) : std::nullopt;
        compared += expected ? 1 : 0;
        ASSERT_EQ(results[item], expected.value_or(results[item]))
            << trial.expression << " of " << trial.type.name << " in work-item " << item
            << ", of rank " << member.rank << " in " << items.size();
        ++member.rank;
      }
    }
  }
  EXPECT_GT(compared, 0U) << trial.expression;
}

} // namespace

Word Type::wrap(Word value) const {
  const unsigned unused = 64 - bits;
  return kind == Signed ? std::int64_t(value << unused) >> unused : value << unused >> unused;
}

std::vector<Type> types(const std::vector<std::string> &names) {
  std::vector<Type> all{
      {"char", 8, Type::Signed},      {"uchar", 8, Type::Unsigned},  {"short", 16, Type::Signed},
      {"ushort", 16, Type::Unsigned}, {"int", 32, Type::Signed},     {"uint", 32, Type::Unsigned},
      {"long", 64, Type::Signed},     {"ulong", 64, Type::Unsigned}, {"half", 16, Type::Real},
      {"float", 32, Type::Real},      {"double", 64, Type::Real}};
  std::erase_if(all, [&](const Type &type) {
    return !names.empty() && std::ranges::count(names, type.name) == 0;
  });
  return all;
}

Word combine(const Type &type, const std::string &operation, Word first, Word second) {
  if (operation == "min" || operation == "max")
    return isBelow(type, first, second) == (operation == "min") ? first : second;
  if (type.kind == Type::Real)
    return wordOf(operation == "add" ? realOf(first) + realOf(second)
                                     : realOf(first) * realOf(second));
  if (operation.starts_with("logical_"))
    return combine(type, operation.substr(8), first != 0 ? 1 : 0, second != 0 ? 1 : 0);
  return type.wrap(operation == "add"   ? first + second
                   : operation == "mul" ? first * second
                   : operation == "and" ? first & second
                   : operation == "or"  ? first | second
                                        : first ^ second);
}

Word identity(const Type &type, const std::string &operation) {
  const bool isReal = type.kind == Type::Real;
  const Word least = type.kind == Type::Signed ? Word{1} << (type.bits - 1) : 0;
  if (operation == "min")
    return isReal ? wordOf(INFINITY) : type.wrap(~least);
  if (operation == "max")
    return isReal ? wordOf(-INFINITY) : type.wrap(least);
  if (operation == "mul" || operation == "logical_and")
    return isReal ? wordOf(1) : 1;
  return operation == "and" ? type.wrap(~Word{0}) : 0;
}

Word draw(const Type &type, const std::string &operation, std::mt19937_64 &random) {
  const Word bits = random();
  const bool isRare = random() % 16 == 0;
  if (type.kind == Type::Real && operation == "mul")
    return wordOf(((bits & 1) != 0 ? -1 : 1) * (!isRare ? 1 : (bits & 2) != 0 ? 2 : 0.5));
  if (type.kind == Type::Real)
    return wordOf((static_cast<double>(bits % 33) - 16) / 2);
  const Word seldom = isRare ? Word{1} << bits % type.bits : 0;
  return type.wrap(operation == "mul"           ? bits | 1
                   : operation == "and"         ? ~seldom
                   : operation.ends_with("xor") ? bits * (bits >> 63)
                   : operation.ends_with("or")  ? seldom
                   : operation == "logical_and" ? (isRare ? 0 : bits)
                                                : bits);
}

std::vector<std::string> operationsOn(const Type &type) {
  std::vector<std::string> operations{"add", "min", "max", "mul"};
  if (type.kind != Type::Real)
    operations.insert(operations.end(), {"and", "or", "xor"});
  if (type.name == "int")
    operations.insert(operations.end(), {"logical_and", "logical_or", "logical_xor"});
  return operations;
}

std::vector<Group> groupsOf(const Range &range) {
  std::array<size_t, 3> global{1, 1, 1};
  std::array<size_t, 3> local{1, 1, 1};
  std::ranges::copy(range.global, global.begin());
  std::ranges::copy(range.local, local.begin());
  std::map<std::array<size_t, 3>, Group> byOrigin;
  for (size_t item = 0; item < global[0] * global[1] * global[2]; ++item) {
    std::array origin{item % global[0], item / global[0] % global[1], item / global[0] / global[1]};
    for (size_t axis = 0; axis < 3; ++axis)
      origin[axis] -= origin[axis] % local[axis];
    Group &group = byOrigin[origin];
    for (size_t axis = 0; axis < 3; ++axis)
      group.size[axis] = std::min(local[axis], global[axis] - origin[axis]);
    group.items.push_back(item);
  }
  std::vector<Group> groups;
  groups.reserve(byOrigin.size());
  for (auto &[origin, group] : byOrigin)
    groups.push_back(std::move(group));
  return groups;
}

Word Member::fold(const Type &type, const std::string &operation, size_t first, size_t end) const {
  Word total = identity(type, operation);
  for (size_t other = first; other < std::min(end, values.size()); ++other)
    if (values[other])
      total = combine(type, operation, total, *values[other]);
  return total;
}

void addFolds(std::vector<Trial> &trials, const std::string &prefix, const Type &type,
              const std::string &operation) {
  for (const std::string form : {"reduce", "scan_inclusive", "scan_exclusive"})
    trials.push_back({type, fmt::format("{}_{}_{}(x)", prefix, form, operation),
                      [=](const Member &member) {
                        const size_t end = form == "reduce"           ? member.values.size()
                                           : form == "scan_inclusive" ? member.rank + 1
                                                                      : member.rank;
                        return member.fold(type, operation, 0, end);
                      },
                      operation});
}

void expectTrials(const std::vector<Trial> &trials, const Setting &setting) {
  const std::vector<size_t> &global = setting.range.global;
  const size_t items = std::reduce(global.begin(), global.end(), size_t{1}, std::multiplies());
  std::mt19937_64 random(items);
  std::vector<cl_uchar> calls(items, 1);
  // Stretches of few, of most and of all.
  for (size_t item = 0; setting.isPartial && item < items; ++item)
    calls[item] = random() % 6 < std::array{1U, 4U, 6U}[item / 64 % 3] ? 1 : 0;
  std::vector<Word> inputs;
  for (const Trial &trial : trials)
    for (size_t item = 0; item < items; ++item)
      inputs.push_back(draw(trial.type, trial.operation, random));

  const Buffer<Word> words(inputs);
  run(build(kernelFor(trials, setting), version3), "trials", setting.range, words,
      Buffer<cl_uchar>(calls), cl_ulong{items}, cl_uint{1});
  const std::vector<Word> results = words.read();
  for (size_t index = 0; index < trials.size(); ++index)
    expectTrial(trials[index], setting, calls, &inputs[index * items], &results[index * items]);
}

} // namespace harness
