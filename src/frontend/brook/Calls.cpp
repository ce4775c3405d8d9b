// Calls of other kernels and of Cg's library, which sdk/brook/kernel_library.hpp defines.

#include "frontend/brook/Checker.h"
#include "support/Wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace heddle::brook {

using Kind = Expression::Kind;

namespace {

/// Parameters and results are letters. The arguments for `T` are converted to their common type.
///
///   T  that type          s  one such number     b  as many bools     1 to 4  so many floats
///   o  an `out` T         B  one bool            v  nothing
struct Function {
  std::string_view names;
  std::string_view parameters;
  char result;
  Scalar least = Scalar::Float;
};

constexpr auto library = std::to_array<Function>({
    {"acos asin atan ceil cos cosh degrees exp exp2 fabs floor frac log log10 log2 normalize "
     "radians round rsqrt saturate sin sinh sqrt tan tanh trunc",
     "T", 'T'},
    {"abs sign", "T", 'T', Scalar::Int},
    {"isfinite isinf isnan", "T", 'b'},
    {"any all", "b", 'B'},
    {"length", "T", 's'},
    {"atan2 fmax fmin fmod ldexp pow reflect step", "TT", 'T'},
    {"max min", "TT", 'T', Scalar::Int},
    {"distance", "TT", 's'},
    {"dot", "TT", 's', Scalar::Int},
    {"cross", "TT", 'T'},
    {"faceforward lerp smoothstep", "TTT", 'T'},
    {"clamp", "TTT", 'T', Scalar::Int},
    {"refract", "TTs", 'T'},
    {"frexp modf", "To", 'T'},
    {"sincos", "Too", 'v'},
    {"lit", "111", '4'},
    {"pack_4ubyte", "4", '1'},
    {"unpack_4ubyte", "1", '4'},
});

const Function *findFunction(const Token &name) {
  const auto *found =
      std::ranges::find_if(library, [&](const Function &row) { return name.isAny(row.names); });
  return found != library.end() ? found : nullptr;
}

void requireCount(const Token &name, std::size_t wanted, std::size_t given) {
  if (wanted != given)
    fail(name, fmt::format("'{}' takes {}, and is given {}", name.text, counted(wanted, "argument"),
                           given));
}

} // namespace

Expression *Checker::resultArgument(Expression *target, const Type *type) {
  requireWritable(*target);
  if (target->type == type && (target->kind != Kind::Swizzle || type->count == 1))
    return target;
  if (!type->isNumber() || !target->type->isNumber() || target->type->count != type->count)
    fail(*target->at, fmt::format("a {} cannot take an output that is a {}",
                                  target->type->spelling(), type->spelling()));
  if (target->hasEffects)
    fail(*target->at, "an output that is converted or swizzled cannot have side effects");
  const Token &at = *target->at;
  return make({Kind::Through,
               &at,
               type,
               {convert(target, type), store(at, target, make({Kind::Current, &at, type}))}});
}

Expression *Checker::call(const Token &at, Kernel &callee, Operands arguments) {
  if (!callee.isDefinition())
    fail(at, fmt::format("the kernel '{}' is not defined in this file, so no kernel here can call "
                         "it; define it in a header that both files include",
                         at.text));
  requireCount(at, callee.parameters.size(), arguments.size());
  bool hasEffects = callee.result->isVoid();
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Variable &parameter = *callee.parameters[index];
    Expression *&argument = arguments[index];
    hasEffects |= parameter.isResult();
    if (parameter.role == Role::Gather || parameter.role == Role::Vout) {
      const Variable *stream = argument->kind == Kind::Variable ? argument->variable : nullptr;
      const bool isGather = parameter.role == Role::Gather;
      if (stream == nullptr || stream->role != parameter.role ||
          stream->stored != parameter.stored || (isGather && stream->bound != parameter.bound))
        fail(*argument->at,
             fmt::format("'{}' of '{}' needs a {} stream of {}{}", parameter.name, at.text,
                         isGather ? "gather" : "vout", parameter.stored->spelling(),
                         isGather ? " in " + counted(parameter.bound, "dimension") : ""));
    } else {
      argument = parameter.isResult() ? resultArgument(argument, parameter.type)
                                      : convert(argument, parameter.type);
    }
  }
  return make({.kind = Kind::Call,
               .at = &at,
               .type = callee.result,
               .operands = std::move(arguments),
               .callee = &callee,
               .hasEffects = hasEffects});
}

bool Checker::isInLibrary(const Token &name) { return findFunction(name) != nullptr; }

Expression *Checker::callLibrary(const Token &name, Operands arguments) {
  const Function *function = findFunction(name);
  requireCount(name, function->parameters.size(), arguments.size());
  for (const Expression *argument : arguments)
    requireNumber(*argument);
  const std::size_t generic = std::ranges::count(function->parameters, 'T');
  const Type *common = generic == 0 ? arguments[0]->type
                                    : unify(std::span(arguments).first(generic), function->least);
  if (name.is("cross") && common->count != 3)
    fail(name, fmt::format("'cross' takes vectors of 3, and is given a {}", common->spelling()));

  const auto typeOf = [&](char letter) {
    switch (letter) {
    case 'T':
    case 'o':
      return common;
    case 's':
      return types.number(common->scalar);
    case 'b':
    case 'B':
      return types.number(Scalar::Bool, letter == 'b' ? common->count : 1);
    case 'v':
      return types.none();
    default:
      return types.number(Scalar::Float, letter - '0');
    }
  };
  for (std::size_t index = generic; index < arguments.size(); ++index) {
    const char letter = function->parameters[index];
    arguments[index] = letter == 'o' ? resultArgument(arguments[index], common)
                                     : convert(arguments[index], typeOf(letter));
  }
  const Type *result = typeOf(function->result);
  const bool isLoose = arguments[0]->isLoose && result == common;
  return make({.kind = Kind::Library,
               .at = &name,
               .type = result,
               .operands = std::move(arguments),
               .text = std::string(name.text),
               .isLoose = isLoose,
               .hasEffects = function->parameters.ends_with('o')});
}

Expression *Checker::push(const Token &at, const Operands &arguments) {
  requireCount(at, 1, arguments.size());
  Expression *value = arguments[0];
  if (value->kind != Kind::Variable || value->variable->role != Role::Vout)
    fail(*value->at, "push takes a vout parameter, which holds the value: v = ...; push(v);");
  return make({.kind = Kind::Push,
               .at = &at,
               .type = types.none(),
               .operands = {convert(value, value->variable->stored)},
               .variable = value->variable,
               .hasEffects = true});
}

} // namespace heddle::brook
