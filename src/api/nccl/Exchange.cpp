#include "api/nccl/Exchange.h"

#include "api/nccl/Collective.h"

namespace heddle::nccl {
namespace {

using namespace std::chrono_literals;

/// After this long, a rank takes the messages that it has not asked for: their sender may be what
/// others wait for.
constexpr auto drainAfter = 15ms;
constexpr auto suspectAfter = 1s;
constexpr auto spinTime = 100us;

/// One communicator's calls.
class Progress {
public:
  Progress(Communicator &communicator, std::span<const Call> calls)
      : communicator(communicator), lock(communicator.meshMutex), calls(calls) {}

  /// Does all that it can without waiting. Returns false when it has ended, or else adds what it
  /// waits for.
  bool advance(std::vector<pollfd> &interests);

  Communicator &communicator;
  bool hasMoved = false;

private:
  void start(Mesh &mesh);
  /// Returns false if none is left.
  bool advanceCollectives(Mesh &mesh);

  std::unique_lock<std::mutex> lock;
  std::span<const Call> calls; ///< From the collective that is under way.
  std::optional<Collective> collective;
  std::optional<Patience> patience;
};

void Progress::start(Mesh &mesh) {
  patience.emplace(communicator.isAborted);
  for (const Call &call : calls) {
    if (call.shape.operation == Operation::Send)
      mesh.to(call.shape.root).send(call.shape, call.input);
    else if (call.shape.operation == Operation::Receive)
      mesh.to(call.shape.root).receive(call.shape, call.output);
  }
}

bool Progress::advanceCollectives(Mesh &mesh) {
  while (!calls.empty() && !mesh.isBusy(Channel::Collective)) {
    if (!collective && calls.front().shape.isCollective())
      collective.emplace(calls.front(), mesh);
    if (!collective || !collective->advance()) {
      collective.reset();
      calls = calls.subspan(1);
    }
  }
  return !calls.empty();
}

bool Progress::advance(std::vector<pollfd> &interests) {
  Mesh &mesh = communicator.mesh();
  requireSoundDevice(communicator);
  if (!patience)
    start(mesh);
  if (!advanceCollectives(mesh) && !mesh.isBusy(Channel::PointToPoint))
    return false;
  const bool drains = patience->waited() > drainAfter;
  hasMoved = mesh.progress(drains);
  if (hasMoved)
    patience->renew();
  else if (patience->waited() > suspectAfter)
    mesh.requireNoDeadlock();
  patience->check(drains ? mesh.awaited() : "");
  mesh.addInterests(interests, drains);
  return true;
}

/// Ranks that keep in step answer sooner than a sleeping thread wakes.
void await(std::span<pollfd> interests) {
  for (const auto end = std::chrono::steady_clock::now() + spinTime;
       std::chrono::steady_clock::now() < end; std::this_thread::yield())
    if (poll(interests.data(), interests.size(), 0) != 0)
      return;
  poll(interests.data(), interests.size(), Patience::napMilliseconds);
}

} // namespace

std::vector<Communicator *> run(const Exchange &exchange) {
  std::list<Progress> unfinished;
  for (const auto &[communicator, calls] : exchange)
    unfinished.emplace_back(*communicator, calls);
  std::vector<Communicator *> failed;
  for (std::vector<pollfd> interests; !unfinished.empty(); interests.clear()) {
    bool hasMoved = false;
    unfinished.remove_if([&](Progress &progress) {
      try {
        const bool goesOn = progress.advance(interests);
        hasMoved |= progress.hasMoved || !goesOn;
        return !goesOn;
      } catch (...) {
        progress.communicator.fail(currentProblem());
        failed.push_back(&progress.communicator);
        return hasMoved = true;
      }
    });
    if (!hasMoved)
      await(interests);
  }
  return failed;
}

} // namespace heddle::nccl
