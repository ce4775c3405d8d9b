#include "tools/check/kernel/Chains.h"

#include "module/KernelAbi.h"

namespace heddle::check {
namespace {

// Whose accesses a span covers: a thread's, or one of these.
constexpr unsigned firstWarp = abi::maxThreadsPerBlock;
constexpr unsigned wholeBlock = 2 * firstWarp - 1;
constexpr unsigned firstGuard = 2 * firstWarp;
constexpr unsigned firstSignal = 3 * firstWarp;

constexpr std::size_t maxSpans = 4;
constexpr std::size_t maxWords = 16384;
/// A search that has not ended by then takes the access for ordered.
constexpr std::size_t maxChainsSearched = 4096;

std::uint64_t keyOf(std::uint32_t block, unsigned who) { return std::uint64_t{block} << 32 | who; }

} // namespace

bool addLink(Links &links, const Link &link) {
  if (link.chain == nullptr)
    return false;
  const auto same = std::ranges::find(links, link.identity(), &Link::identity);
  if (same == links.end())
    links.push_back(link);
  else if (same->version < link.version)
    same->version = link.version;
  else
    return false;
  return true;
}

void Chain::add(Spans &spans, const Span &span) {
  if (!spans.empty() && spans.back().to >= span.to && spans.back().from <= span.from &&
      (spans.back().isWide || (!span.isWide && spans.back().block == span.block)))
    return;
  if (spans.size() == maxSpans) {
    Span &merged = spans[1];
    merged = {spans[0].version, merged.block, std::min(spans[0].from, merged.from),
              std::max(spans[0].to, merged.to),
              spans[0].isWide || merged.isWide || spans[0].block != merged.block};
    spans.erase(spans.begin());
  }
  spans.push_back(span);
}

Word *Chains::find(std::uint64_t address) {
  if (!hasWords)
    return nullptr;
  const std::scoped_lock held(mutex);
  const auto found = wordsByAddress.find(address);
  return found == wordsByAddress.end() ? overflow : found->second;
}

Word &Chains::make(std::uint64_t address) {
  const std::scoped_lock held(mutex);
  const bool overflows = wordsByAddress.size() == maxWords && !wordsByAddress.contains(address);
  if (overflows)
    gaveUp = true;
  Word *&word = overflows ? overflow : wordsByAddress[address];
  if (word == nullptr)
    word = &words.emplace_back();
  hasWords = true;
  return *word;
}

Word &Chains::makeLocal() {
  const std::scoped_lock held(mutex);
  return words.emplace_back();
}

void Chains::release(Chain &chain, const Release &release) {
  const std::scoped_lock held(mutex);
  const std::uint32_t version = ++chain.version;
  chain.hasNarrow |= !release.isWide || (release.guardedFrom != 0 && !release.isGuardWide);
  chain.hasFenced |= release.isByFence;
  const auto add = [&](unsigned who, std::uint32_t from, std::uint32_t to, bool isWide) {
    if (from < to && to > 1) // Time begins at 1.
      Chain::add(chain.released[keyOf(release.block, who)],
                 {version, release.block, from, to, isWide});
  };
  const Cut &cut = release.cut;
  add(wholeBlock, 0, cut.block, release.isWide);
  if (cut.warp > cut.block)
    add(firstWarp + release.thread / abi::warpSize, 0, cut.warp, release.isWide);
  if (cut.thread > std::max(cut.warp, cut.block))
    add(release.thread, 0, cut.thread, release.isWide);
  if (release.signalTime != 0)
    add(firstSignal + release.thread, 0, release.signalTime + 1, release.isWide);
  if (release.guardedFrom != 0)
    add(firstGuard + release.thread, release.guardedFrom, cut.thread,
        release.isWide && release.isGuardWide);

  for (const Links *links : release.known)
    for (const Link &link : *links)
      if (link.chain != &chain || link.block != Link::anyBlock || !release.isWide)
        Chain::add(chain.imports[link.identity()],
                   {version, release.block, 0, link.version, release.isWide});
}

Link Chains::acquire(const Chain &chain, std::uint32_t block, bool isWide, bool *isByFence) {
  const std::scoped_lock held(mutex);
  if (isByFence != nullptr)
    *isByFence = chain.hasFenced;
  if (chain.version == 0)
    return {};
  return {&chain, chain.version, isWide && !chain.hasNarrow ? Link::anyBlock : block, isWide};
}

void Chains::fold(Links &links) {
  const Links nothing;
  Chain &chain = makeLocal().plain;
  release(chain, {.isWide = true, .known = {&links, &nothing}});
  links = {acquire(chain, Link::anyBlock, true)};
}

bool Chains::covers(const Link &link, const Deed &deed, unsigned who) {
  const auto found = link.chain->released.find(keyOf(deed.block, who));
  return found != link.chain->released.end() &&
         std::ranges::any_of(found->second, [&](const Chain::Span &span) {
           return span.isSeenBy(link) && span.from <= deed.time && deed.time < span.to;
         });
}

Chains::Verdict Chains::search(const Links &links, const Deed &deed) {
  if (links.empty())
    return Verdict::Unordered;
  const std::scoped_lock held(mutex);
  ++searches;
  waiting = links;
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    const Link link = waiting[next];
    const Chain &chain = *link.chain;
    if (std::exchange(chain.searchNumber, searches) == searches &&
        chain.searchedAs.identity() == link.identity() && chain.searchedAs.version >= link.version)
      continue;
    chain.searchedAs = link;
    if (next >= maxChainsSearched)
      gaveUp = true;
    if (next >= maxChainsSearched || covers(link, deed, wholeBlock))
      return Verdict::OrderedWithBlock;
    if (covers(link, deed, deed.thread) ||
        (deed.maySignal && covers(link, deed, firstSignal + deed.thread)) ||
        covers(link, deed, firstWarp + deed.thread / abi::warpSize))
      return Verdict::Ordered;
    for (const auto &[identity, spans] : chain.imports) {
      const auto latest = std::find_if(spans.rbegin(), spans.rend(), [&](const Chain::Span &span) {
        return span.isSeenBy(link);
      });
      if (const auto [other, block, isWide] = identity; latest != spans.rend())
        waiting.push_back({other, latest->to, block, isWide});
    }
  }
  return Verdict::Unordered;
}

bool Chains::isGuarded(const Link &link, const Deed &deed) {
  const std::scoped_lock held(mutex);
  return link.chain != nullptr && covers(link, deed, firstGuard + deed.thread);
}

} // namespace heddle::check
