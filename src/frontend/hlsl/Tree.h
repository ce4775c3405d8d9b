// A program as the parser leaves it: names are resolved, and every expression has its type.

#pragma once

#include "frontend/hlsl/Compile.h"
#include "frontend/hlsl/Types.h"
#include "support/Characters.h"

namespace heddle::hlsl {

struct Expr;
struct Intrinsic;
struct Method;
struct Variable;

enum class Operator : std::uint8_t {
  None,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  Greater,
  LessOrEqual,
  GreaterOrEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Negate,
  Not,
  Complement,
};

/// A function such as tex2Dproj, taken apart.
struct TextureFunction {
  enum class Form : std::uint8_t { Plain, Project, Level, Bias, Fetch, Size };

  Dimension dimension = Dimension::D2;
  Form form = Form::Plain;
  bool isLayered = false;
  bool compares = false;
  bool hasGradients = false;
  bool hasOffset = false;
};

struct Expr {
  enum class Kind : std::uint8_t {
    Error,
    Number,
    String,
    Word, ///< In a state's value, a name such as `Linear` that is no variable.
    Variable,
    Member,
    Index,
    Swizzle,
    Length,
    Unary,
    Binary,
    Assign, ///< With `op`, a compound assignment, which computes in the type of its value.
    Postfix,
    Conditional,
    Comma,
    Convert,
    Construct, ///< From all the scalars and objects of its operands, in order.
    Call,
    Intrinsic,
    TextureFunction,
    Method,
    EmitVertex, ///< Cg's. Each operand has one of `semantics`.
    Compile,    ///< `function` for the profile `text`, with its uniform parameters' arguments.
  };

  Kind kind = Kind::Error;
  const Type *type = errorType();
  Location at{};
  std::vector<const Expr *> operands{};
  Operator op = Operator::None;
  bool isLiteral = false; ///< A number with no suffix, which takes the precision of its company.
  unsigned depth = 0;
  double number = 0;
  std::string_view text{};
  Variable *variable = nullptr;
  const Function *function = nullptr;
  const Intrinsic *intrinsic = nullptr;
  const Method *method = nullptr;
  TextureFunction texture{};
  /// A member's index; or a swizzle's components, counted row by row.
  std::vector<unsigned> selection{};
  std::vector<const Type *> formals{}; ///< The types that an intrinsic sees its arguments in.
  std::vector<std::string_view> semantics{};

  [[nodiscard]] bool isBad() const { return type->is(Type::Kind::Error); }
};

struct Stmt {
  enum class Kind : std::uint8_t {
    Block,
    Expression,
    Declare,
    If,   ///< `body` has one or two branches.
    Loop, ///< `value` and `step` may be null.
    Switch,
    Case, ///< A label in a switch's body; `value` is null for `default`.
    Break,
    Continue,
    Return,
    Discard,
  };

  Kind kind = Kind::Block;
  Location at{};
  const Expr *value = nullptr;
  const Expr *step = nullptr;
  const Variable *variable = nullptr;
  std::vector<const Stmt *> body{};
  bool testsLast = false;
  std::uint32_t label = 0;
};

/// `Name[index] = value;` or `Name(arguments);`, in a pass or a block of states.
struct StateAssignment {
  std::string_view name;
  Location at;
  std::optional<unsigned> index{};
  std::vector<const Expr *> values{};
};
using StateBlock = std::vector<StateAssignment>;

struct Variable {
  enum class Storage : std::uint8_t { Local, Parameter, Static, GroupShared, Uniform };

  std::string_view name{};
  const Type *type = errorType();
  Location at{};
  Storage storage = Storage::Local;
  Qualifiers qualifiers{};
  const Expr *initializer = nullptr; ///< For a parameter, its default.
  std::vector<StateBlock> states{};  ///< One for each element.
  std::vector<const Variable *> annotations{};
  std::string_view registerName{};
  std::optional<unsigned> packOffset{}; ///< In bytes.
  std::string_view buffer{};            ///< The cbuffer that holds it.
  bool isWritten = false;
  /// Each path of members that ends in something written. The empty one is the whole.
  std::set<std::vector<unsigned>> writtenParts{};
  bool isIndexed = false; ///< By something other than a literal.
  bool isUsed = false;

  [[nodiscard]] bool isOut() const { return qualifiers.has(Qualifiers::Out); }
  [[nodiscard]] bool isIn() const { return qualifiers.has(Qualifiers::In) || !isOut(); }
  /// Of an entry's parameter: whether the application gives it.
  [[nodiscard]] bool isUniformParameter() const {
    return qualifiers.has(Qualifiers::Uniform) || type->isInterface ||
           (type->objects > 0 && !type->is(ObjectKind::Family::Stream) &&
            !type->is(Type::Kind::Struct));
  }
};

struct Attribute {
  std::string_view name;
  Location at;
  std::vector<const Expr *> arguments{};
};

struct Function {
  std::string_view name{};
  Location at{};
  const Type *result = errorType();
  Qualifiers qualifiers{};
  std::vector<Variable *> parameters{}; ///< A method's first is its object.
  const Type *owner = nullptr;
  const Stmt *body = nullptr;
  std::vector<Attribute> attributes{};
  std::string_view profile{}; ///< Cg overloads by profile.
  std::vector<const Function *> otherProfiles{};
  std::optional<Shader::Primitive> outputPrimitive{}; ///< Cg's TRIANGLE_OUT and its like.
  bool isCalled = false;

  [[nodiscard]] const Attribute *attribute(std::string_view wanted) const {
    for (const Attribute &each : attributes)
      if (equalsIgnoringCase(each.name, wanted))
        return &each;
    return nullptr;
  }
};

struct PassDeclaration {
  std::string_view name;
  Location at;
  std::vector<const Variable *> annotations{};
  StateBlock states{};
};

struct TechniqueDeclaration {
  std::string_view name;
  Api api;
  std::vector<const Variable *> annotations{};
  std::vector<PassDeclaration> passes{};
};

struct Program {
  Language language = Language::Hlsl;
  Types types;
  std::vector<const Variable *> globals; ///< In order, with the static variables of functions.
  std::deque<Function> functions;
  std::vector<TechniqueDeclaration> techniques;
  bool samplesObjects = false; ///< So a plain `sampler` has Direct3D 10's defaults.

  std::deque<Expr> expressions;
  std::deque<Stmt> statements;
  std::deque<Variable> variables;
  std::deque<std::string> texts;
};

} // namespace heddle::hlsl
