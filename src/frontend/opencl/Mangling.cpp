#include "frontend/opencl/Mangling.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace heddle::opencl {
namespace {

class Demangler {
public:
  Demangler(StringRef symbol, LLVMContext &context) : rest(symbol), context(context) {}

  std::optional<MangledFunction> function() {
    if (!rest.consume_front("_Z"))
      return std::nullopt;
    MangledFunction result{name().str(), {}};
    while (!failed && !rest.empty() && rest != "v" && rest != "z")
      result.parameters.push_back(type(0));
    return failed ? std::nullopt : std::optional(std::move(result));
  }

private:
  MangledType fail() {
    failed = true;
    return {};
  }

  StringRef name() {
    std::size_t length = 0;
    failed |= rest.consumeInteger(10, length) || length > rest.size();
    const StringRef result = rest.take_front(length);
    rest = rest.substr(length);
    return result;
  }

  /// A later S_, S0_, ... may stand for the type.
  MangledType remember(const MangledType &type) { return earlier.emplace_back(type); }

  MangledType type(unsigned depth) {
    constexpr unsigned deepest = 16;
    if (failed || rest.empty() || depth > deepest)
      return fail();
    if (rest.consume_front("P")) {
      const MangledType target = type(depth + 1);
      // Some compilers of SPIR spell a handle as the pointer that it is there.
      if (target.image || target.isSampler)
        return remember(target);
      return remember({.type = PointerType::get(context, 0),
                       .pointee = target.type,
                       .isSigned = target.isSigned});
    }
    if (rest.consume_front("U7_Atomic") || skipQualifiers())
      return remember(type(depth + 1));
    if (rest.consume_front("Dv"))
      return remember(vector(depth));
    if (rest.consume_front("S"))
      return substitution();
    return isDigit(rest.front()) ? remember(named(name())) : scalar();
  }

  /// Compilers differ in their order.
  bool skipQualifiers() {
    const std::size_t before = rest.size();
    for (;;) {
      rest = rest.ltrim("rVK");
      if (failed || rest.starts_with("U7_Atomic") || !rest.consume_front("U"))
        return rest.size() != before;
      name();
    }
  }

  MangledType vector(unsigned depth) {
    unsigned width = 0;
    if (rest.consumeInteger(10, width) || !is_contained({2U, 3U, 4U, 8U, 16U}, width) ||
        !rest.consume_front("_"))
      return fail();
    const MangledType element = type(depth + 1);
    if (!element.type || !VectorType::isValidElementType(element.type))
      return fail();
    return {.type = FixedVectorType::get(element.type, width), .isSigned = element.isSigned};
  }

  MangledType substitution() {
    std::size_t index = 0;
    if (!rest.starts_with("_")) {
      if (rest.consumeInteger(36, index))
        return fail();
      ++index;
    }
    // SPIR 1.2 does not count an image, and no built-in function takes a second.
    if (index < earlier.size() && earlier[index].image)
      ++index;
    return rest.consume_front("_") && index < earlier.size() ? earlier[index] : fail();
  }

  MangledType named(StringRef name) {
    if (!name.consume_front("ocl_"))
      return {};
    return {.type = Type::getInt64Ty(context),
            .isHandle = true,
            .isSampler = name == "sampler",
            .image = imageTypeNamed(name)};
  }

  MangledType scalar() {
    if (rest.consume_front("Dh") || rest.consume_front("DF16_"))
      return {.type = Type::getHalfTy(context)};
    const char letter = rest.front();
    rest = rest.drop_front();
    const auto integer = [&](unsigned bits) {
      return MangledType{.type = Type::getIntNTy(context, bits),
                         .isSigned = StringRef("casilx").contains(letter)};
    };
    switch (letter) {
    case 'v':
      return {};
    case 'f':
      return {.type = Type::getFloatTy(context)};
    case 'd':
      return {.type = Type::getDoubleTy(context)};
    case 'a':
    case 'b':
    case 'c':
    case 'h':
      return integer(8);
    case 's':
    case 't':
      return integer(16);
    case 'i':
    case 'j':
      return integer(32);
    case 'l':
    case 'm':
    case 'x':
    case 'y':
      return integer(64);
    default:
      return fail();
    }
  }

  StringRef rest;
  LLVMContext &context;
  SmallVector<MangledType> earlier;
  bool failed = false;
};

} // namespace

std::optional<MangledFunction> demangleBuiltin(StringRef symbol, LLVMContext &context) {
  return Demangler(symbol, context).function();
}

std::optional<ImageType> imageTypeNamed(StringRef name) {
  for (const StringRef ending : {"_t", "_ro", "_wo", "_rw"})
    name.consume_back(ending);
  // SPIR 1.2 has no underscores.
  std::string letters = name.str();
  llvm::erase(letters, '_');
  using enum image::Geometry;
  return StringSwitch<std::optional<ImageType>>(letters)
      .Cases({"image1d", "image1dbuffer"}, ImageType{Line})
      .Case("image1darray", ImageType{Lines})
      .Case("image2d", ImageType{Plane})
      .Case("image2ddepth", ImageType{Plane, true})
      .Case("image2darray", ImageType{Planes})
      .Case("image2darraydepth", ImageType{Planes, true})
      .Case("image3d", ImageType{Volume})
      .Default(std::nullopt);
}

} // namespace heddle::opencl
