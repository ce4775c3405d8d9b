// printf. The runtime reads the format, so it need not be a literal; the code tells the arguments'
// types, as module/PrintArguments.h describes.

#include "frontend/opencl/Builtins.h"
#include "module/PrintArguments.h"

#include <bit>

using namespace llvm;

namespace heddle::opencl {
namespace {

using print::Header;

Header headerOf(const Call &call, Type *type) {
  const auto *vector = dyn_cast<FixedVectorType>(type);
  const Type *element = type->getScalarType();
  Header header{.bits = static_cast<std::uint16_t>(element->getScalarSizeInBits()),
                .elements = vector ? vector->getNumElements() : 1};
  if (element->isPointerTy())
    return {Header::Kind::Pointer, 64, header.elements};
  if (header.bits == 0 || header.bits > 64)
    call.refuse();
  header.kind = element->isIntegerTy() ? Header::Kind::Integer : Header::Kind::Real;
  return header;
}

Value *wordOf(IRBuilderBase &builder, Value *element) {
  if (element->getType()->isPointerTy())
    return builder.CreateAddrSpaceCast(element, builder.getPtrTy());
  if (element->getType()->isIntegerTy())
    return builder.CreateZExt(element, builder.getInt64Ty());
  if (element->getType()->isHalfTy())
    element = builder.CreateFPExt(element, builder.getFloatTy());
  return builder.CreateFPExt(element, builder.getDoubleTy());
}

Value *printFormatted(Call &call) {
  IRBuilder<> &builder = call.builder;
  SmallVector<Value *> words{wordOf(builder, call[0])};
  for (const Operand &operand : drop_begin(call.operands)) {
    Value *value = operand.value;
    const Header header = headerOf(call, value->getType());
    words.push_back(builder.getInt64(std::bit_cast<std::uint64_t>(header)));
    for (const unsigned index : seq(header.elements))
      words.push_back(wordOf(builder, value->getType()->isVectorTy()
                                          ? builder.CreateExtractElement(value, index)
                                          : value));
  }
  words.push_back(builder.getInt64(0));

  Type *word = builder.getInt64Ty();
  BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Value *arguments = new AllocaInst(ArrayType::get(word, words.size()), space::generic, nullptr,
                                    Align(8), "printed", entry.begin());
  for (auto [index, value] : enumerate(words))
    builder.CreateStore(value, builder.CreateConstGEP1_64(word, arguments, index));
  Value *format = builder.CreateGlobalString(print::describedFormat, "described", space::generic);
  return createOperation(builder, Operation::Print, {format, arguments});
}

constexpr Builtin table[] = {{"printf", "wp.", printFormatted}};

} // namespace

ArrayRef<Builtin> printBuiltins() { return table; }

} // namespace heddle::opencl
