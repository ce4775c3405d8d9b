// Puts what a block's checks have found into words, once for each bug, and counts the rest.

#pragma once

#include "tools/check/KernelChecks.h"
#include "tools/check/kernel/BlockOrder.h"
#include "tools/check/kernel/Invocations.h"

namespace heddle::check {

/// One lane's access.
struct Spot {
  std::uint32_t site = 0;
  unsigned thread = 0;
  const CheckedView *view = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

/// A thread at a site.
struct Presence {
  std::uint32_t site = 0;
  unsigned thread = 0;
};

class Findings {
public:
  enum class Race : std::uint8_t { Unordered, SameValue, Unreleased };

  /// With `isMuted` it says nothing. `invocations` is null unless the block runs a draw's shader.
  Findings(Sites &sites, const LaunchSetting &setting, const std::string &kernel,
           RecordLayout layout, bool isMuted, const Invocations *invocations)
      : isMuted(isMuted), sites(sites), setting(setting), kernel(kernel), layout(layout),
        invocations(invocations) {}

  void bind(const abi::BlockContext &newContext) { context = &newContext; }

  // The view of a private object or a literal may be null, and the site then names it.
  void outOfBounds(const Spot &spot);
  void misaligned(const Spot &spot);
  void useAfterFree(const Spot &spot);
  void wrongDevice(const Spot &spot, const Trespass &trespass);
  /// For an address that lies in no object.
  void strayAccess(const Spot &spot, bool isHosts);
  void wrongFree(const Spot &spot);
  /// `origin` is the read that found no value; null where the site has a suspect.
  void undefinedUse(Presence use, const Spot *origin);
  /// Once no block runs: reports the unset values that no race explains.
  void settle();
  void race(const Conflict &conflict, Race race);

  void differentBarriers(Presence one, Presence other);
  /// `count` threads, of which `absent` is one, never came.
  void missedMeeting(Presence present, unsigned absent, unsigned count, LaneMask members);
  void notAMember(Presence present, LaneMask members);
  void deadlock(std::span<const Presence> waiting, bool spins);

  /// For a launch that fails where no probe is, unless the block has had a finding that explains
  /// it.
  void fault(Kind kind, const char *message, const char *advice);

  [[nodiscard]] Location locate(std::string role, Presence presence, std::string detail = {}) const;
  [[nodiscard]] std::string nameOf(const CheckedView *view, std::uint32_t root) const;

  const bool isMuted;

private:
  void report(Kind kind, std::uint32_t site, std::uint32_t variant, std::uint64_t count,
              const std::function<void(Finding &)> &describe);
  /// Fills in the object, the offset and where the object came from. Returns its description.
  std::string place(Finding &finding, const Spot &spot) const;
  [[nodiscard]] Location locate(const Spot &spot) const;
  [[nodiscard]] std::string accessAt(const Spot &spot) const;
  /// Reports on such a launch use OpenCL's words.
  [[nodiscard]] bool isRange() const { return context->range.dimensions != 0; }
  [[nodiscard]] const char *nounOfBlock() const { return setting.isShader ? "workgroup" : "block"; }
  [[nodiscard]] const char *adviceOnBounds(const Spot &spot) const;
  [[nodiscard]] GpuThread threadOf(unsigned index) const;

  Sites &sites;
  const LaunchSetting &setting;
  const std::string &kernel;
  const RecordLayout layout;
  const Invocations *const invocations;
  const abi::BlockContext *context = nullptr;
  /// A read may find no value only because it races with the write, and that is the bug to report.
  std::map<std::uint32_t, std::pair<Finding, std::uint64_t>> heldBack;
  Sites::Key lastKey{~0U};
  Reporter::Count *lastCount = nullptr;
};

} // namespace heddle::check
