#include "compiler/analysis/ShapeAnalysis.h"

#include "compiler/analysis/ShapeRules.h"
#include "kernel/KernelForm.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace heddle {

GivenShapes findArgumentShapes(Function &kernel, unsigned lanes) {
  GivenShapes arguments;
  SmallPtrSet<Function *, 8> called;
  SmallSetVector<Function *, 8> stale;
  stale.insert(&kernel);
  while (!stale.empty()) {
    Function &caller = *stale.pop_back_val();
    const ShapeAnalysis shapes(caller, lanes, arguments);
    for (Instruction &instruction : instructions(caller)) {
      auto *call = dyn_cast<CallInst>(&instruction);
      Function *callee = call ? call->getCalledFunction() : nullptr;
      if (!callee || callee->isDeclaration())
        continue;
      bool changed = called.insert(callee).second;
      for (auto [parameter, value] : zip_equal(callee->args(), call->args())) {
        Shape &known = arguments.emplace(&parameter, shapes.of(value)).first->second;
        Shape shape = Shape::meet(known, shapes.of(value));
        if (shape.groups() > 1 || shape.isGuarded())
          shape = Shape::varying(lanes, shape.bits());
        changed |= std::exchange(known, shape) != shape;
      }
      if (changed)
        stale.insert(callee);
    }
  }
  return arguments;
}

ShapeAnalysis::ShapeAnalysis(Function &function, unsigned lanes, const GivenShapes &given)
    : laneCount(lanes), blockOrder(function),
      warpSchedule(blockOrder, [](const Value *) { return false; }) {
  if (!isKernel(function))
    for (Argument &argument : function.args())
      shapes.emplace(&argument, given.contains(&argument)
                                    ? given.at(&argument)
                                    : Shape::varying(lanes, shapeBits(argument.getType())));

  // Starts from the hope that no branch diverges. Phis only lose precision, so this ends.
  while (sweep(given))
    warpSchedule =
        Schedule(blockOrder, [&](const Value *condition) { return !of(condition).isUniform(); });
}

const Shape &ShapeAnalysis::of(const Value *value) const {
  if (auto known = shapes.find(value); known != shapes.end())
    return known->second;
  const unsigned bits = shapeBits(value->getType());
  Shape shape = Shape::uniform(laneCount, bits);
  if (const auto *integer = dyn_cast<ConstantInt>(value); integer && integer->getBitWidth() <= 64)
    shape = Shape::constant(laneCount, bits, [&](unsigned) { return integer->getSExtValue(); });
  return shapes.emplace(value, shape).first->second;
}

std::optional<Guess> ShapeAnalysis::guessOf(const Instruction &instruction) const {
  return guesses.lookup(&instruction);
}

bool ShapeAnalysis::sweep(const GivenShapes &given) {
  auto shapeOf = [&](const Value *value) -> const Shape & { return of(value); };
  bool changed = false;
  for (BasicBlock *block : blockOrder.blocks()) {
    const bool joins = warpSchedule.joins(block);
    for (Instruction &instruction : *block) {
      if (instruction.getType()->isVoidTy())
        continue;
      const auto *phi = dyn_cast<PHINode>(&instruction);
      Shape shape = phi ? ofPhi(*phi, joins) : deriveShape(instruction, laneCount, shapeOf);
      if (allowsGuess(instruction))
        guesses[&instruction] = improveByGuess(instruction, shape, shapeOf);
      if (const auto known = given.find(&instruction); known != given.end())
        shape = known->second;
      auto [entry, isNew] = shapes.emplace(&instruction, shape);
      changed |= isNew || entry->second != shape;
      entry->second = shape;
    }
  }
  return changed;
}

Shape ShapeAnalysis::ofPhi(const PHINode &phi, bool joins) const {
  const unsigned bits = shapeBits(phi.getType());
  if (joins)
    return Shape::varying(laneCount, bits);

  std::optional<Shape> shape;
  if (auto earlier = shapes.find(&phi); earlier != shapes.end())
    shape = earlier->second;
  for (const Value *incoming : phi.incoming_values()) {
    // A loop's own values are not known on the first sweep.
    if (isa<UndefValue>(incoming) || (isa<Instruction>(incoming) && !shapes.contains(incoming)))
      continue;
    shape = shape ? Shape::meet(*shape, of(incoming)) : of(incoming);
  }
  return shape.value_or(Shape::uniform(laneCount, bits));
}

} // namespace heddle
