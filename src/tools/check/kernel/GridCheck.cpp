// Checks one grid of a launch, and gathers what it has accessed.

#include "tools/check/kernel/BlockCheck.h"
#include "tools/check/report/Symbolizer.h"

namespace heddle::check {
namespace {

class GridCheck final : public device::GridObserver,
                        public std::enable_shared_from_this<GridCheck> {
public:
  /// `root` is the grid that the host launched, or null for that one.
  GridCheck(std::shared_ptr<const LaunchSetting> launchSetting, const device::Launch &launch,
            std::shared_ptr<GridCheck> root)
      : setting(std::move(launchSetting)), root(std::move(root)),
        kernel(kernelName(launch.kernel->description().name)),
        isSelected(setting->reporter.selects(kernel)),
        buffers(launch.buffers.begin(), launch.buffers.end()) {
    if (this->root)
      ++this->root->descendants;
  }

  ~GridCheck() override {
    if (grid && grid->rules.probes.races)
      addFootprint(root ? *root : *this);
    if (root)
      --root->descendants;
    else if (grid && setting->onEnd)
      setting->onEnd(std::move(footprint));
  }

  std::shared_ptr<GridObserver> observe(const device::Launch &launch) override {
    return std::make_shared<GridCheck>(setting, launch, root ? root : shared_from_this());
  }

  probe::Selection probes() const override {
    const Checks &checks = setting->reporter.checks();
    return {.memory = checks.uninitialized || (isSelected && (checks.memory || checks.races)),
            .definedness = checks.uninitialized,
            .races = isSelected && checks.races,
            .synchronization = isSelected && checks.synchronization};
  }

  std::unique_ptr<device::BlockObserver> attach(const abi::KernelImage &image,
                                                const abi::BlockContext &context) override {
    const std::scoped_lock held(mutex);
    if (!grid)
      begin(image, context);
    if (idle.empty())
      idle.push_back(&checks.emplace_back(*grid, context));
    BlockCheck *check = idle.back();
    idle.pop_back();
    return check->attach(context, [this, check] {
      const std::scoped_lock heldAgain(mutex);
      idle.push_back(check);
    });
  }

private:
  void begin(const abi::KernelImage &image, const abi::BlockContext &context) {
    Reporter &reporter = setting->reporter;
    Sites &sites = Sites::of(image);
    const probe::Selection selection = probes();
    reporter.countLaunch(kernel, isSelected);
    if (selection.races && sites.size() > record::maxSites)
      reporter.noteLimit(kernel + " has too many accesses for all its races to be checked");
    const auto mayBeReleased = [this] {
      return (setting->mayBeReleased && setting->mayBeReleased()) ||
             (root ? root->descendants > 1 : descendants > 0);
    };
    // A kernel's launches get their arguments, or their captures, in the runtime's own memory.
    const bool allowsHostMemory =
        !isSelected || image.enqueues != 0 || (root && context.range.dimensions != 0);
    const device::DrawnShader *shader = setting->shader;
    const std::byte *arguments = shader != nullptr ? shader->arguments.data() : context.arguments;
    // NOLINTNEXTLINE(modernize-make-unique): a Grid cannot be moved
    grid.reset(new Grid{.setting = *setting,
                        .kernel = kernel,
                        .sites = sites,
                        .rules = {selection, allowsHostMemory},
                        .isMuted = !isSelected,
                        .isRecursive = image.recursive != 0,
                        .views = {setting->objects, setting->visitor, sites, context, arguments,
                                  buffers, selection.races},
                        .watchdog = {reporter.checks().deadlockSeconds, mayBeReleased}});
    const auto isWritten = [](const probe::Root &root) {
      return root.isWritten != 0 && root.kind != probe::Root::Kind::Private;
    };
    if (shader != nullptr)
      grid->invocations.emplace(shader->stage, setting->draw,
                                selection.races && std::ranges::any_of(sites.roots(), isWritten));
  }

  void addFootprint(GridCheck &owner) {
    Sites &sites = grid->sites;
    std::unordered_map<const Ledger *, Footprint::Use> uses;
    for (BlockCheck &check : checks) {
      for (const auto &[key, hull] : check.settle()) {
        const auto [ledger, index, access] = key;
        const probe::Site &site = sites[index];
        const auto [entry, isNew] = uses.try_emplace(ledger);
        Footprint::Use &use = entry->second;
        use.changesAtomically &= !isNew;
        if (use.name.empty())
          use.name = sites.text(sites.roots()[site.object].name);
        use.sources.push_back({access, hull, &sites.frames(site.frame)});
        use.holdsFlag |=
            access == Access::Atomic && site.has(probe::Site::InSystem | probe::Site::Volatile);
        use.changesAtomically |= access == Access::Atomic && site.has(probe::Site::Writes);
      }
    }

    const std::scoped_lock held(owner.mutex);
    Footprint &all = owner.footprint;
    all.kernel = owner.kernel;
    all.publishes |= sites.publishes;
    all.waitsForFlags |= sites.waitsForFlags;
    for (const GridViews::Entry &entry : grid->views.all()) {
      const auto found = uses.find(&*entry.ledger);
      if (found == uses.end() || !entry.whole.object)
        continue;
      Footprint::Use &use = all.uses.emplace_back(std::move(found->second));
      use.object = entry.whole.object;
      for (const Access access : {Access::Read, Access::Write, Access::Atomic})
        use.bytes[static_cast<std::size_t>(access)] = entry.ledger->marked(access);
    }
  }

  const std::shared_ptr<const LaunchSetting> setting;
  const std::shared_ptr<GridCheck> root;
  const std::string kernel;
  const bool isSelected;
  const std::vector<std::span<std::byte>> buffers;
  std::atomic<unsigned> descendants = 0;

  std::mutex mutex;
  std::unique_ptr<Grid> grid; ///< Null until it runs.
  std::deque<BlockCheck> checks;
  std::vector<BlockCheck *> idle;
  Footprint footprint;
};

class LaunchCheck final : public device::LaunchObserver {
public:
  explicit LaunchCheck(LaunchSetting setting)
      : setting(std::make_shared<const LaunchSetting>(std::move(setting))) {}

  std::shared_ptr<device::GridObserver> observe(const device::Launch &launch) override {
    return std::make_shared<GridCheck>(setting, launch, nullptr);
  }

private:
  const std::shared_ptr<const LaunchSetting> setting;
};

} // namespace

void checkLaunch(device::Launch &launch, LaunchSetting setting) {
  launch.observer = std::make_shared<LaunchCheck>(std::move(setting));
}

} // namespace heddle::check
