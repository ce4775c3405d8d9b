#include "cc/IntelDeclarations.h"

#include "support/Rounding.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

namespace heddle::opencl {
namespace {

using Numbers = std::initializer_list<unsigned>;

constexpr std::array vectorWidths{1U, 2U, 3U, 4U, 8U, 16U};
constexpr std::array matrixRows{1U, 2U, 4U, 8U};

/// What a type's name ends in.
std::string suffixOf(unsigned width) { return width == 1 ? "" : std::to_string(width); }

std::string integerOf(unsigned bits, bool isSigned) {
  const char *name = bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
  return std::string(isSigned ? "" : "u") + name;
}

class Header {
public:
  std::string write() {
    text = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
    shuffles();
    shortFolds();
    blocks();
    rectangles();
    integerProducts();
    realProducts();
    conversions();
    for (const char *step : {"arrive", "wait"}) {
      declare("void intel_work_group_barrier_{}(cl_mem_fence_flags)", step);
      fromVersion2([&] {
        declare("void intel_work_group_barrier_{}(cl_mem_fence_flags, memory_scope)", step);
      });
    }
    return text + "#pragma OPENCL EXTENSION cl_khr_fp16 : disable\n";
  }

private:
  template <typename... Arguments>
  void declare(fmt::format_string<Arguments...> prototype, Arguments &&...arguments) {
    text += "__attribute__((__overloadable__)) ";
    fmt::format_to(std::back_inserter(text), prototype, std::forward<Arguments>(arguments)...);
    text += ";\n";
  }

  void fromVersion2(const auto &declarations) {
    text += "#if defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= 200\n";
    declarations();
    text += "#endif\n";
  }

  void shuffles() {
    const auto of = [&](const std::string &type) {
      for (const char *way : {"", "_xor"})
        declare("{0} intel_sub_group_shuffle{1}({0}, uint)", type, way);
      for (const char *way : {"_up", "_down"})
        declare("{0} intel_sub_group_shuffle{1}({0}, {0}, uint)", type, way);
    };
    for (const char *type : {"char", "uchar", "short", "ushort", "int", "uint", "float"})
      for (const unsigned width : vectorWidths)
        of(type + suffixOf(width));
    std::ranges::for_each(std::array{"long", "ulong", "half"}, of);
    text += "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    of("double");
    text += "#pragma OPENCL EXTENSION cl_khr_fp64 : disable\n#endif\n";
  }

  void shortFolds() {
    for (const char *type : {"char", "uchar", "short", "ushort"}) {
      for (const unsigned width : {1, 2, 3, 4, 8})
        declare("{0} intel_sub_group_broadcast({0}, uint)", type + suffixOf(width));
      for (const char *fold : {"reduce", "scan_inclusive", "scan_exclusive"})
        for (const char *operation : {"add", "min", "max"})
          declare("{0} intel_sub_group_{1}_{2}({0})", type, fold, operation);
    }
  }

  void blocks() {
    constexpr std::pair<std::string_view, unsigned> kinds[] = {
        {"", 32}, {"_uc", 8}, {"_us", 16}, {"_ui", 32}, {"_ul", 64}};
    for (const auto &[kind, bits] : kinds)
      for (unsigned rows = 1; rows <= 16; rows *= 2)
        blocksOf(std::string(kind) + suffixOf(rows), integerOf(bits, false), rows);
  }

  void blocksOf(const std::string &ending, const std::string &element, unsigned rows) {
    const std::string column = element + suffixOf(rows);
    const auto ofImages = [&](const char *forReading, const char *forWriting) {
      declare("{} intel_sub_group_block_read{}({} image2d_t, int2)", column, ending, forReading);
      declare("void intel_sub_group_block_write{}({} image2d_t, int2, {})", ending, forWriting,
              column);
    };
    ofImages("__read_only", "__write_only");
    fromVersion2([&] { ofImages("__read_write", "__read_write"); });
    for (const char *space : {"__global", "__local"}) {
      declare("{} intel_sub_group_block_read{}(const {} {} *)", column, ending, space, element);
      declare("void intel_sub_group_block_write{}({} {} *, {})", ending, space, element, column);
    }
    if (ending.starts_with('_'))
      declare("void intel_sub_group_block_prefetch{}(const __global {} *)", ending, element);
  }

  void rectangles() {
    const auto add = [&](std::string_view action, unsigned bits, Numbers heights, unsigned columns,
                         Numbers counts) {
      const unsigned ownBits = action == "read_transform" ? 32 : bits * std::max(columns / 16, 1U);
      const std::string own =
          action == "prefetch" ? "" : ", __private " + integerOf(ownBits, false) + " *";
      for (const unsigned rows : heights)
        for (const unsigned count : counts)
          declare("void intel_sub_group_2d_block_{}_{}b_{}r{}x{}c(__global void *, int, int, int, "
                  "int2{})",
                  action, bits, rows, columns, count, own);
    };
    const Numbers tall{1, 2, 4, 8, 16, 32};
    for (const char *action : {"read", "prefetch"}) {
      add(action, 8, tall, 32, {1, 2});
      add(action, 8, {8, 16, 32}, 16, {4});
      add(action, 16, tall, 16, {1, 2});
      add(action, 32, tall, 8, {1, 2});
      add(action, 32, tall, 16, {1});
    }
    add("prefetch", 8, {32}, 16, {1, 2});
    add("read_transform", 8, {32}, 16, {1, 2, 4});
    add("read_transform", 16, {16, 32}, 16, {1, 2});
    add("read_transpose", 32, {16, 32}, 8, {1});
    add("write", 8, {1, 2, 4, 8}, 32, {1});
    for (const unsigned bits : {8, 16, 32})
      add("write", bits, {1, 2, 4, 8}, 16, {1});
  }

  /// `a`, `c` and `d` are the types of elements. `sharers` work-items have as many rows as one of
  /// c.
  void product(const std::string &name, const std::string &a, const std::string &b,
               const std::string &c, const std::string &d, unsigned sharers = 1) {
    for (const unsigned rows : matrixRows)
      if (rows > 1 || name.find("split") == std::string::npos)
        declare("{} intel_sub_group_{}({}, {}, {})", d + suffixOf(rows), name,
                a + suffixOf(divideUp(rows, sharers)), b, c + suffixOf(rows));
  }

  void integerProducts() {
    constexpr std::array types{"i8", "u8", "i4", "u4", "i2", "u2"};
    for (const std::string_view left : types)
      for (const std::string_view right : types) {
        const unsigned leftBits = left[1] - '0';
        const unsigned rightBits = right[1] - '0';
        const unsigned depth = std::max(leftBits, rightBits) == 8 ? 32 : 64;
        const std::string b = integerOf(32, right[0] == 'i') + suffixOf(depth * rightBits / 32);
        for (const unsigned size : {8, 16})
          if (const unsigned ownBits = depth * leftBits / size; ownBits >= 8)
            product(fmt::format("{}_{}_matrix_mad_k{}", left, right, depth),
                    integerOf(ownBits, left[0] == 'i'), b, "int", "int");
        if (leftBits == 8 && rightBits == 8)
          product(fmt::format("{}_{}_split_matrix_mad_k32", left, right),
                  integerOf(32, left[0] == 'i'), b, "int", "int", 2);
      }
  }

  void realProducts() {
    constexpr std::pair<std::string_view, const char *> sums[] = {
        {"f32", "float"}, {"f16", "half"}, {"bf16", "short"}};
    for (const auto &[name, type] : sums) {
      for (const auto &addend : sums)
        product(fmt::format("bf8_bf8_matrix_mad_k32_{}", name), "short", "int8", addend.second,
                type);
      if (name == "f32")
        continue;
      const std::string plain = fmt::format("{0}_{0}_matrix_mad_k16", name);
      product(plain, "int", "int8", "float", "float");
      product(plain, "short", "int8", "float", "float");
      product(plain, "short", "int8", type, type);
      product(fmt::format("{0}_{0}_split_matrix_mad_k16", name), "int", "int8", "float", "float",
              2);
    }
    product("tf32_tf32_matrix_mad_k8", "float", "float8", "float", "float", 2);
    product("tf32_tf32_matrix_mad_k8_f32", "short", "int8", "float", "float");
  }

  void conversions() {
    for (const unsigned width : vectorWidths) {
      const std::string n = suffixOf(width);
      declare("ushort{0} intel_convert_bfloat16{0}_as_ushort{0}(float{0})", n);
      declare("float{0} intel_convert_as_bfloat16{0}_float{0}(ushort{0})", n);
      // Intel's compiler knows this one only by its plain symbol.
      text += fmt::format("float{0} intel_convert_tfloat32{0}_as_float{0}(float{0});\n", n);

      declare("short{0} intel_convert_f32_to_bf16(float{0})", n);
      declare("int{0} intel_convert_f32_to_bf16_packed(float{0}, float{0})", n);
      declare("float{0} intel_convert_bf16_to_f32(short{0})", n);
      declare("int{0} intel_convert_f32_to_tf32(float{0})", n);
      declare("float{0} intel_convert_tf32_to_f32(int{0})", n);
      declare("char{0} intel_convert_f16_to_bf8(half{0})", n);
      declare("half{0} intel_convert_bf8_to_f16(char{0})", n);
      declare("char{0} intel_convert_f16_to_bf8_srnd(half{0}, half{0})", n);
      declare("uchar{0} intel_convert_bfloat8{0}_as_uchar{0}_srnd(half{0}, uchar{0})", n);
    }
  }

  std::string text;
};

} // namespace

const std::string &intelDeclarations() {
  static const std::string text = Header().write();
  return text;
}

} // namespace heddle::opencl
