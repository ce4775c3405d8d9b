// The checker's sets of addresses and its order of commands, against plain models of them.

#include "tools/check/host/ByteSets.h"
#include "tools/check/host/Order.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace heddle::check {
namespace {

using Random = std::mt19937;

Random seeded(unsigned seed) { return Random(seed); }

constexpr std::size_t pageCount = 4;
constexpr std::size_t addressCount = (pageCount + 1) * ByteSet::pageBytes;

struct ModelledSet {
  AddressSet set;
  std::bitset<addressCount> members;
};

ModelledSet randomSet(Random &random) {
  const Address base = random() % 2 == 0 ? 0 : random() % ByteSet::pageBytes;
  ModelledSet made;
  ByteSet offsets;
  for (std::size_t page = 0; page < pageCount; ++page) {
    const std::size_t start = page * ByteSet::pageBytes;
    const unsigned form = random() % 4;
    if (form == 0) {
      for (unsigned count = random() % 40; count != 0; --count) {
        const std::size_t bit = random() % ByteSet::pageBytes;
        offsets.pages[page][bit / 64] |= std::uint64_t{1} << (bit % 64);
        made.members.set(base + start + bit);
      }
    } else if (form != 1) {
      const std::size_t begin = start + (form == 2 ? 0 : random() % 2000);
      const std::size_t end =
          form == 2 ? start + ByteSet::pageBytes : begin + 1 + (random() % 2000);
      offsets.runs.push_back({begin, end});
      for (std::size_t offset = begin; offset < end; ++offset)
        made.members.set(base + offset);
    }
  }
  made.set = {base, std::move(offsets)};
  return made;
}

TEST(AddressSet, MeetsAndCoversAsItsMembersDo) {
  Random random = seeded(1);
  unsigned coverings = 0;
  for (unsigned turn = 0; turn < 3000; ++turn) {
    const ModelledSet one = randomSet(random);
    const ModelledSet other = randomSet(random);
    const auto common = one.members & other.members;
    std::optional<Address> first;
    for (Address address = 0; common.any() && !first; ++address)
      if (common[address])
        first = address;
    ASSERT_EQ(one.set.firstCommon(other.set), first);
    ASSERT_EQ(one.set.covers(other.set), common == other.members);
    coverings += common == other.members && common.any() ? 1 : 0;
  }
  EXPECT_GT(coverings, 10U);
}

TEST(AddressSet, HoldsTheRowsOfABox) {
  Random random = seeded(2);
  for (unsigned turn = 0; turn < 1000; ++turn) {
    const device::Extent extent{random() % 6, 1 + (random() % 5), 1 + (random() % 5)};
    const device::Pitch pitch{random() % 12, random() % 50};
    const Address start = random() % 20;
    const Address limit = random() % 300;
    std::bitset<300> members;
    for (std::size_t slice = 0; slice < extent.slices; ++slice)
      for (std::size_t row = 0; row < extent.rows; ++row)
        for (std::size_t byte = 0; byte < extent.bytes; ++byte)
          members.set(start + (slice * pitch.slice) + (row * pitch.row) + byte);
    const AddressSet set = AddressSet::ofBox(start, extent, pitch, limit);
    for (Address address = 0; address < members.size(); ++address)
      ASSERT_EQ(set.contains(address), members[address] && address < limit);
  }
}

/// A program of commands, waits between queues and waits of the host. The model gives each
/// queue and command the set of the commands that it follows.
void compareOrders(Random &random, unsigned commandCount, unsigned hostWaits, bool isExact) {
  using Set = std::bitset<1024>;
  struct Place {
    Clock clock;
    Set follows;
  };
  Order order;
  std::vector<Place> queues(2 + (random() % (isExact ? 8 : 400)));
  std::vector<Place> commands;
  std::vector<Moment> moments;
  Set known;
  while (commands.size() < commandCount) {
    Place &queue = queues[random() % queues.size()];
    const unsigned action = random() % 40;
    if (action < 20 || commands.empty()) {
      moments.push_back(order.advance(queue.clock));
      (queue.follows |= known).set(commands.size());
      commands.push_back(queue);
    } else if (action < 37) {
      const Place &other = commands[random() % commands.size()];
      order.merge(queue.clock, other.clock);
      queue.follows |= other.follows;
    } else if (hostWaits != 0) {
      --hostWaits;
      const bool isForAll = random() % 16 == 0;
      isForAll ? order.learnEverything() : order.learn(queue.clock);
      known |= isForAll ? ~Set() >> (known.size() - commands.size()) : queue.follows;
    }
  }
  for (const Place &command : commands)
    for (std::size_t other = 0; other < commands.size(); ++other)
      if (isExact || command.follows[other])
        ASSERT_EQ(order.follows(command.clock, moments[other]), command.follows[other]);
}

TEST(Order, IsExactWithinItsLimits) {
  Random random = seeded(3);
  for (unsigned turn = 0; turn < 200; ++turn)
    compareOrders(random, 100, 16, true);
}

TEST(Order, NeverLosesAnOrdering) {
  Random random = seeded(4);
  for (unsigned turn = 0; turn < 10; ++turn)
    compareOrders(random, 1000, 1000, false);
}

TEST(Order, FollowsLinksThatComeLate) {
  Order order;
  Clock setting, waiting, third;
  const Moment data = order.advance(setting);
  const Moment wait = order.advance(waiting);
  std::ignore = order.advance(waiting);
  EXPECT_FALSE(order.follows(waiting, data));
  order.link(setting, wait);
  EXPECT_TRUE(order.follows(waiting, data));

  std::ignore = order.advance(third);
  order.learn(waiting);
  EXPECT_FALSE(order.follows(third, data));
  std::ignore = order.advance(third);
  EXPECT_TRUE(order.plainlyFollows(third, data));
}

} // namespace
} // namespace heddle::check
