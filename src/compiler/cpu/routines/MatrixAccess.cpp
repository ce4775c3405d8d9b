// Loads and stores of fragments. Memory holds a matrix as *lines*, which are its rows or its
// columns. A warp accesses whole lines and permutes them; a thread accesses its own elements.

#include "compiler/Vectors.h"
#include "compiler/cpu/routines/FragmentLayout.h"
#include "compiler/cpu/routines/RoutineBuilder.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace heddle {
namespace {

class Lines {
public:
  /// The address of each lane's line for a thread, and of the first lane's for a warp.
  using Addresses = function_ref<Value *(const PerLane &lines)>;

  Lines(RoutineBuilder &builder, FragmentLayout fragment, MatrixElement type, bool isColumnMajor)
      : builder(builder), layout(std::move(fragment)), isColumnMajor(isColumnMajor) {
    if (type.perRegister() > 1 && spotOf(0, 0).line == spotOf(0, 1).line)
      elementsPerUnit = type.perRegister();
    unit = builder.getIntNTy(type.bits * elementsPerUnit);
    unitsPerRegister = type.perRegister() / elementsPerUnit;
    units = layout.elements() / elementsPerUnit;
    const Spot last = spotOf(abi::warpSize - 1, units - 1);
    count = last.line + 1;
    length = last.position + 1;
  }

  Parts load(Addresses addresses, Type *registerType) {
    Value *all = builder.isThread() ? loadOwn(addresses) : loadAll(addresses);
    builder.meet();
    return map_to_vector<1>(seq(units / unitsPerRegister), [&](unsigned index) {
      SmallVector<int> picks;
      for (const unsigned lane : seq(builder.lanes))
        for (const unsigned own : seq(index * unitsPerRegister, (index + 1) * unitsPerRegister))
          picks.push_back(static_cast<int>(builder.isThread() ? own : indexOf(lane, own)));
      return builder.CreateBitCast(builder.CreateShuffleVector(all, picks),
                                   builder.wide(registerType));
    });
  }

  void store(Addresses addresses, const Parts &registers) {
    const unsigned perRegister = builder.lanes * unitsPerRegister;
    Value *all = concatenateVectors(builder, map_to_vector(registers, [&](Value *part) {
                                      return builder.CreateBitCast(
                                          part, FixedVectorType::get(unit, perRegister));
                                    }));
    if (builder.isThread()) {
      for (const unsigned own : seq(units)) {
        Value *value = builder.CreateExtractElement(all, own);
        builder.CreateAlignedStore(value, addressOfOwn(addresses, own), Align());
      }
      builder.meet();
      return;
    }

    SmallVector<int> picks(std::size_t{count} * length);
    for (const unsigned lane : seq(builder.lanes))
      for (const unsigned own : seq(units))
        picks[indexOf(lane, own)] =
            static_cast<int>(own / unitsPerRegister * perRegister + lane * unitsPerRegister +
                             own % unitsPerRegister);
    all = builder.CreateShuffleVector(all, picks);
    for (const unsigned line : seq(count)) {
      Value *value = sliceOf(builder, all, line * length, length);
      builder.CreateAlignedStore(value, addressOfLine(addresses, line), Align());
    }
  }

private:
  struct Spot {
    unsigned line;
    unsigned position;
  };

  /// Where a lane's `own`-th unit lies.
  [[nodiscard]] Spot spotOf(unsigned lane, unsigned own) const {
    const auto [row, column, matrix] = layout.placeOf(lane, own * elementsPerUnit);
    return {8 * matrix + (isColumnMajor ? column : row),
            (isColumnMajor ? row : column) / elementsPerUnit};
  }

  /// The same, in all the lines one after another.
  [[nodiscard]] unsigned indexOf(unsigned lane, unsigned own) const {
    const Spot spot = spotOf(lane, own);
    return spot.line * length + spot.position;
  }

  static Value *addressOfLine(Addresses addresses, unsigned line) {
    return addresses(tabulate([&](unsigned) { return line; }));
  }

  Value *addressOfOwn(Addresses addresses, unsigned own) {
    Value *line = addresses(tabulate([&](unsigned lane) { return spotOf(lane, own).line; }));
    Value *position =
        builder.lookUp(tabulate([&](unsigned lane) { return spotOf(lane, own).position; }));
    return builder.CreateGEP(unit, line,
                             builder.CreateExtractElement(position, builder.getInt32(0)));
  }

  Value *loadAll(Addresses addresses) {
    return concatenateVectors(builder, map_to_vector(seq(count), [&](unsigned line) -> Value * {
                                return builder.CreateAlignedLoad(FixedVectorType::get(unit, length),
                                                                 addressOfLine(addresses, line),
                                                                 Align());
                              }));
  }

  Value *loadOwn(Addresses addresses) {
    Value *all = PoisonValue::get(FixedVectorType::get(unit, units));
    for (const unsigned own : seq(units))
      all = builder.CreateInsertElement(
          all, builder.CreateAlignedLoad(unit, addressOfOwn(addresses, own), Align()), own);
    return all;
  }

  RoutineBuilder &builder;
  FragmentLayout layout;
  bool isColumnMajor;
  /// What moves as one: a register where its elements are neighbours in memory, else an element.
  Type *unit;
  unsigned elementsPerUnit = 1;
  unsigned unitsPerRegister;
  unsigned units; ///< Of one lane.
  unsigned count;
  unsigned length; ///< In units.
};

Lines linesOfTile(RoutineBuilder &builder, const MatrixForm &form) {
  const MatrixElement type = form.types.front();
  const auto layout = [&] {
    if (form.has("a"))
      return FragmentLayout::byRows(form.m, form.k, type.perRegister());
    return form.has("b") ? FragmentLayout::byColumns(form.k, form.n, type.perRegister())
                         : FragmentLayout::byRows(form.m, form.n, 2);
  };
  return {builder, layout(), type, form.isColumnMajor.front()};
}

auto stridedAddresses(RoutineBuilder &builder, const MatrixForm &form, Value *first,
                      Value *stride) {
  Type *offsets = builder.getInt64Ty();
  Value *bits = builder.CreateMul(builder.CreateZExt(stride, offsets),
                                  builder.getInt64(form.types.front().bits));
  return [&builder, first, offsets, bytes = builder.CreateLShr(bits, 3)](const PerLane &lines) {
    Value *line = builder.CreateExtractElement(builder.lookUp(lines), builder.getInt32(0));
    return builder.CreatePtrAdd(first, builder.CreateMul(builder.CreateZExt(line, offsets), bytes));
  };
}

} // namespace

Parts buildRowLoad(RoutineBuilder &builder, const MatrixForm &form, Value *rows,
                   unsigned matrices) {
  // As an integer, only a generic pointer is the host's address.
  Value *numbers =
      builder.CreatePtrToInt(builder.CreateAddrSpaceCast(rows, builder.wide(builder.getPtrTy())),
                             builder.wide(builder.getInt64Ty()));
  const auto addresses = [&](const PerLane &lines) {
    Value *number =
        builder.CreateExtractElement(builder.exchange(numbers, lines), builder.getInt32(0));
    return builder.CreateIntToPtr(number, builder.getPtrTy());
  };
  return Lines(builder, FragmentLayout::squares(matrices), {"b16", 16}, form.has("trans"))
      .load(addresses, builder.getInt32Ty());
}

Parts buildTileLoad(RoutineBuilder &builder, const MatrixForm &form, Value *address, Value *stride,
                    ArrayRef<Type *> registers) {
  const Parts loaded =
      linesOfTile(builder, form)
          .load(stridedAddresses(builder, form, address, stride), registers.front());
  // A factor of f16 has eight registers whatever its shape, and repeats itself.
  return map_to_vector<1>(seq(registers.size()),
                          [&](std::size_t index) { return loaded[index % loaded.size()]; });
}

void buildTileStore(RoutineBuilder &builder, const MatrixForm &form, Value *address, Value *stride,
                    const Parts &registers) {
  linesOfTile(builder, form).store(stridedAddresses(builder, form, address, stride), registers);
}

} // namespace heddle
