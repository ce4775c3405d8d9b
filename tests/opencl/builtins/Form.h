// A *form* is one way to call a built-in function, with what the specification asks of its result.

#pragma once

#include "Numbers.h"

#include <functional>

namespace builtins {

inline constexpr std::array widths{1U, 2U, 3U, 4U, 8U, 16U};

struct Shape {
  Type type;
  unsigned width = 1;

  /// What follows a scalar's name in the name of the vector.
  [[nodiscard]] std::string suffix() const { return width == 1 ? "" : std::to_string(width); }
  [[nodiscard]] std::string name() const { return type.name + suffix(); }
  /// OpenCL C for an element of `variable`.
  [[nodiscard]] std::string element(const std::string &variable, unsigned index) const {
    return width == 1 ? variable : variable + ".s" + "0123456789abcdef"[index];
  }
};

/// A result passes if it is within either bound. With neither, it must be the exact value,
/// correctly rounded, and a zero must have its sign.
struct Expected {
  Exact value;
  double ulps = 0;
  Exact absolute = 0;
};

inline constexpr Expected undefined{0, std::numeric_limits<double>::infinity()};

/// The operands x, y, z and w. A scalar fills its vector.
using Vector = std::array<Exact, 16>;
struct Arguments {
  std::array<Vector, 4> operands{};

  [[nodiscard]] const Vector &operator[](std::size_t index) const { return operands.at(index); }
};

struct Form {
  /// The name in the table of built-in functions, without a star.
  std::string function;
  /// Tells the function's other results and signatures apart.
  std::string variant{};
  Shape result;
  std::vector<Shape> operands;
  /// Statements that set r. By default, the call with each operand. MEMORY(space, Type) is room
  /// for a work-item's 384 bytes, aligned for any type.
  std::string code{};
  std::function<Expected(const Arguments &, unsigned element)> expect;
  /// For each operand. The last serves the rest too.
  std::vector<Range> ranges{Range{}};
  std::string options = "-cl-std=CL1.2";
  std::string declarations{};
  /// These get many inputs, and most of the quick test.
  bool isEssential = result.width == 1;
};

using Forms = std::vector<Form>;

/// For a function that treats each element by itself.
template <class Reference>
auto eachElement(Reference reference) {
  return [reference](const Arguments &arguments, unsigned element) {
    return Expected{reference(arguments[0][element], arguments[1][element], arguments[2][element])};
  };
}

inline constexpr std::array addressSpaces{"private", "local", "global", "generic"};

/// OpenCL C 2.0 has the built-in functions for generic pointers, in place of the others.
inline std::string optionsFor(const std::string &space) {
  return space == "generic" ? "-cl-std=CL2.0" : "-cl-std=CL1.2";
}

/// Runs the forms and fails the test for each that is wrong. An essential form gets `count` inputs,
/// or all that there are if its one operand has at most 16 bits. Prints the worst errors.
void check(const Forms &forms, std::size_t count);

// The families, as in src/frontend/opencl/builtins.
Forms mathsForms();
Forms commonForms();
Forms geometricForms();
Forms integerForms();
Forms relationalForms();
Forms conversionForms();
Forms vectorDataForms();

} // namespace builtins
