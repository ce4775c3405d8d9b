// Splits vectors into registers. LLVM's back end would too, but only after its optimiser has
// treated each as a whole. Apart, registers with equal contents merge, those that no lane uses go,
// and what is the same for all warps leaves the loop over them a register at a time.
//
// Before (four words to a register; two rows of a block read the same four elements):
//   %row = load <4 x float>, ptr %p
//   %b   = shufflevector %row, poison, <0, 1, 2, 3, 0, 1, 2, 3>
//   %v   = fmul <8 x float> %a, %b
// After:
//   %v.0 = fmul <4 x float> %a.0, %row
//   %v.1 = fmul <4 x float> %a.1, %row
//
// A piece has as many elements as a register has words, or more if they are smaller.
// Leaves: calls, gathers, and whatever else is not done element by element. They get whole vectors.

#include "compiler/Vectors.h"
#include "compiler/cpu/Lowering.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace heddle {
namespace {

using Pieces = SmallVector<Value *, 8>;

Type *withLength(Type *type, unsigned length) {
  return type->isVectorTy() ? FixedVectorType::get(type->getScalarType(), length) : type;
}

bool isElementwise(const Instruction &instruction) {
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return isTriviallyVectorizable(call->getIntrinsicID()) && call->getType()->isVectorTy();
  if (isa<CastInst>(instruction))
    return lengthOf(instruction.getType()) == lengthOf(instruction.getOperand(0)->getType());
  return isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, FreezeInst, GetElementPtrInst>(
      instruction);
}

/// The operand that is the address of a load or a store of neighbouring elements.
std::optional<unsigned> addressOperandOf(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  const Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (isa<LoadInst>(instruction) || id == Intrinsic::masked_load)
    return 0;
  if (isa<StoreInst>(instruction) || id == Intrinsic::masked_store)
    return 1;
  return std::nullopt;
}

class Splitter {
public:
  Splitter(Function &function, const Machine &machine)
      : function(function), builder(function.getContext()), registerBytes(machine.vectorBytes()) {}

  void run();

private:
  [[nodiscard]] unsigned pieceLength(Type *vector) const;
  [[nodiscard]] unsigned commonPieceLength(const Instruction &instruction) const;
  Value *slice(Value *vector, unsigned first, unsigned length);
  Pieces piecesOf(Value *vector);

  bool split(Instruction &instruction);
  bool splitByElement(Instruction &instruction, std::optional<unsigned> addressOperand);
  void splitShuffle(ShuffleVectorInst &shuffle);
  bool splitAtIndex(Instruction &instruction);
  bool splitMaskTest(Instruction &instruction);

  Function &function;
  IRBuilder<> builder;
  unsigned registerBytes;
  DenseMap<Value *, Pieces> pieces;
};

/// The whole length where it does not divide.
unsigned Splitter::pieceLength(Type *vector) const {
  const unsigned bits = function.getDataLayout().getTypeSizeInBits(vector->getScalarType());
  const unsigned length = registerBytes / (bits == 8 || bits == 16 ? bits / 8 : 4);
  return lengthOf(vector) % length == 0 ? length : lengthOf(vector);
}

/// A comparison or a blend of bytes fills a register, whatever a mask's own pieces would be.
unsigned Splitter::commonPieceLength(const Instruction &instruction) const {
  SmallVector<Type *, 4> types{instruction.getType()};
  for (const Value *operand : instruction.operands())
    types.push_back(operand->getType());
  erase_if(types, [](const Type *type) { return !type->isVectorTy(); });
  if (!all_of(types, [](const Type *type) { return type->isIntOrIntVectorTy(1); }))
    erase_if(types, [](const Type *type) { return type->isIntOrIntVectorTy(1); });
  unsigned length = ~0U;
  for (Type *type : types)
    length = std::min(length, pieceLength(type));
  return length;
}

Value *Splitter::slice(Value *vector, unsigned first, unsigned length) {
  if (const auto known = pieces.find(vector); known != pieces.end()) {
    const unsigned each = lengthOf(known->second.front()->getType());
    const auto covering =
        ArrayRef(known->second)
            .slice(first / each, ((first + length - 1) / each) - (first / each) + 1);
    vector = joinSlices(builder, covering);
    first %= each;
  }
  if (length == lengthOf(vector->getType()))
    return vector;
  return sliceOf(builder, vector, first, length);
}

Pieces Splitter::piecesOf(Value *vector) {
  const unsigned length = pieceLength(vector->getType());
  return map_to_vector<8>(seq(lengthOf(vector->getType()) / length),
                          [&](unsigned index) { return slice(vector, index * length, length); });
}

bool Splitter::splitByElement(Instruction &instruction, std::optional<unsigned> addressOperand) {
  Type *type = addressOperand == 1 ? instruction.getOperand(0)->getType() : instruction.getType();
  const unsigned length = commonPieceLength(instruction);
  // In memory, a vector of odd integers is packed.
  if (length >= lengthOf(type) ||
      (addressOperand && !function.getDataLayout().typeSizeEqualsStoreSize(type->getScalarType())))
    return false;

  Pieces results;
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  for (unsigned first = 0; first < lengthOf(type); first += length) {
    auto operands =
        map_to_vector(call ? call->args() : instruction.operands(), [&](Value *operand) {
          return operand->getType()->isVectorTy() ? slice(operand, first, length) : operand;
        });
    const std::uint64_t offset =
        first * function.getDataLayout().getTypeStoreSize(type->getScalarType());
    if (addressOperand && first != 0)
      operands[*addressOperand] =
          builder.CreatePtrAdd(operands[*addressOperand], builder.getInt64(offset));

    Type *result = withLength(instruction.getType(), length);
    if (call) {
      results.push_back(builder.CreateIntrinsic(result, call->getIntrinsicID(), operands));
      continue;
    }
    Instruction *copy = instruction.clone();
    copy->mutateType(result);
    for (auto [use, operand] : zip_equal(copy->operands(), operands))
      use = operand;
    if (addressOperand)
      setLoadStoreAlignment(copy, commonAlignment(getLoadStoreAlignment(copy), offset));
    results.push_back(builder.Insert(copy, instruction.getName()));
  }
  pieces[&instruction] = std::move(results);
  return true;
}

void Splitter::splitShuffle(ShuffleVectorInst &shuffle) {
  Type *sourceType = shuffle.getOperand(0)->getType();
  const auto whole = static_cast<int>(lengthOf(sourceType));
  const auto each = static_cast<int>(pieceLength(sourceType));
  const unsigned length = pieceLength(shuffle.getType());

  Pieces results;
  for (unsigned first = 0; first < lengthOf(shuffle.getType()); first += length) {
    SmallVector<int> picks(shuffle.getShuffleMask().slice(first, length));
    SmallSetVector<int, 4> starts;
    for (int &pick : picks) {
      if (pick < 0)
        continue;
      const int start = pick - (pick % each);
      starts.insert(start);
      pick = (static_cast<int>(find(starts, start) - starts.begin()) * each) + (pick % each);
    }
    Pieces sources = map_to_vector<8>(starts, [&](int start) {
      return slice(shuffle.getOperand(start / whole), start % whole, each);
    });
    sources.resize(std::max<std::size_t>(2, bit_ceil(sources.size())),
                   PoisonValue::get(withLength(sourceType, each)));
    auto join = [&](ArrayRef<Value *> half) { return joinSlices(builder, half); };
    const std::size_t half = sources.size() / 2;
    results.push_back(starts.size() == 1 && ShuffleVectorInst::isIdentityMask(picks, each)
                          ? sources.front()
                          : builder.CreateShuffleVector(join(ArrayRef(sources).take_front(half)),
                                                        join(ArrayRef(sources).drop_front(half)),
                                                        picks));
  }
  pieces[&shuffle] = std::move(results);
}

bool Splitter::splitAtIndex(Instruction &instruction) {
  Value *vector = instruction.getOperand(0);
  auto *index = dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
  const unsigned length = pieceLength(vector->getType());
  if (!index || index->uge(lengthOf(vector->getType())) || length == lengthOf(vector->getType()))
    return false;
  const unsigned element = index->getZExtValue() % length;
  const unsigned piece = index->getZExtValue() / length;
  if (isa<ExtractElementInst>(instruction)) {
    instruction.replaceAllUsesWith(
        builder.CreateExtractElement(slice(vector, piece * length, length), element));
    return true;
  }
  Pieces results = piecesOf(vector);
  results[piece] = builder.CreateInsertElement(results[piece], instruction.getOperand(1), element);
  pieces[&instruction] = std::move(results);
  return true;
}

/// A mask as an integer. Where that is only tested for none or for all, the pieces merge first.
bool Splitter::splitMaskTest(Instruction &instruction) {
  using namespace PatternMatch;
  Value *mask = instruction.getOperand(0);
  if (!mask->getType()->isVectorTy() || !mask->getType()->isIntOrIntVectorTy(1) ||
      !instruction.getType()->isIntegerTy())
    return false;
  const Pieces parts = piecesOf(mask);
  if (parts.size() == 1)
    return false;
  const unsigned length = lengthOf(parts.front()->getType());
  Type *narrow = builder.getIntNTy(length);

  for (User *user : make_early_inc_range(instruction.users())) {
    auto *test = dyn_cast<ICmpInst>(user);
    if (!test || !test->isEquality())
      continue;
    const bool none = match(test->getOperand(1), m_Zero());
    if (!none && !match(test->getOperand(1), m_AllOnes()))
      continue;
    test->setOperand(0, builder.CreateBitCast(
                            none ? builder.CreateOr(parts) : builder.CreateAnd(parts), narrow));
    test->setOperand(1, ConstantInt::getSigned(narrow, none ? 0 : -1));
  }
  Value *bits = Constant::getNullValue(instruction.getType());
  for (auto [index, part] : enumerate(parts)) {
    Value *own = builder.CreateZExt(builder.CreateBitCast(part, narrow), instruction.getType());
    bits = builder.CreateOr(builder.CreateShl(own, index * length), bits);
  }
  instruction.replaceAllUsesWith(bits);
  return true;
}

/// Returns whether the instruction has been replaced.
bool Splitter::split(Instruction &instruction) {
  if (isElementwise(instruction))
    return splitByElement(instruction, std::nullopt);
  if (const std::optional<unsigned> address = addressOperandOf(instruction))
    return splitByElement(instruction, address);
  if (isa<ExtractElementInst, InsertElementInst>(instruction))
    return splitAtIndex(instruction);
  if (isa<BitCastInst>(instruction))
    return splitMaskTest(instruction);
  if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    splitShuffle(*shuffle);
    return true;
  }
  return false;
}

void Splitter::run() {
  removeUnreachableBlocks(function);
  SmallVector<Instruction *> originals;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    append_range(originals, make_pointer_range(*block));

  auto makeWhole = [&](Use &operand) {
    if (pieces.contains(operand))
      operand = slice(operand, 0, lengthOf(operand->getType()));
  };
  SmallVector<Instruction *> replaced;
  SmallVector<PHINode *> phis;
  for (Instruction *instruction : originals) {
    builder.SetInsertPoint(instruction);
    Type *type = instruction->getType();
    if (auto *phi = dyn_cast<PHINode>(instruction)) {
      if (!type->isVectorTy())
        continue;
      phis.push_back(phi);
      replaced.push_back(phi);
      pieces[phi] = map_to_vector<8>(seq(lengthOf(type) / pieceLength(type)), [&](unsigned) {
        return cast<Value>(builder.CreatePHI(withLength(type, pieceLength(type)),
                                             phi->getNumIncomingValues(), phi->getName()));
      });
    } else if (split(*instruction)) {
      replaced.push_back(instruction);
    } else {
      for_each(instruction->operands(), makeWhole);
    }
  }

  for (PHINode *phi : phis) {
    // A block that comes twice must give the same values.
    SmallDenseMap<BasicBlock *, Pieces> given;
    for (auto [incoming, block] : zip(phi->incoming_values(), phi->blocks())) {
      builder.SetInsertPoint(block->getTerminator());
      if (!given.contains(block))
        given[block] = piecesOf(incoming);
      for (auto [piece, value] : zip_equal(pieces.at(phi), given.at(block)))
        cast<PHINode>(piece)->addIncoming(value, block);
    }
  }
  for (Instruction *instruction : replaced)
    instruction->dropAllReferences();
  for (Instruction *instruction : replaced)
    instruction->eraseFromParent();
}

} // namespace

void splitVectors(Function &function, const Machine &machine) { Splitter(function, machine).run(); }

} // namespace heddle
