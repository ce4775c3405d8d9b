#include "tools/check/mpi/Interception.h"

#include "tools/check/mpi/Requests.h"
#include "tools/check/mpi/Signatures.h"

#include <dlfcn.h>

namespace heddle::check::mpi {
namespace {

constexpr std::size_t maxHooks = 128;
constexpr int success = 0;

/// It calls `forward` once, and returns its result.
using Handler = std::function<int(const Arguments &, const std::function<int()> &forward)>;

class Interceptor {
public:
  explicit Interceptor(Library found);

  /// Null if the function is of no concern.
  [[nodiscard]] void *entryFor(std::string_view name) const;
  int call(std::size_t number, const Arguments &arguments) const;

private:
  struct Hook {
    void *function;
    Handler handler;
  };

  /// Returns the full name, which lasts.
  const char *add(const char *name, Handler handler = {});
  void addTransfer(const Signature &signature, const char *name);
  /// `count` and `requests` are places among the arguments; -1 is one request. `completed` gives
  /// the indices of those that the call has completed.
  void addCompletion(const char *name, int count, int requests,
                     std::vector<int> (*completed)(const Call &, int count));

  Library library;
  Requests requests;
  std::vector<Hook> hooks;
  std::map<std::string, std::size_t, std::less<>> numbers;
};

Interceptor *interceptor = nullptr;

template <std::size_t number, std::size_t... place>
int entry(decltype(place, Word{})... arguments) {
  return interceptor->call(number, {arguments...});
}

template <std::size_t number, std::size_t... place>
void *entryOf(std::index_sequence<place...> /*unused*/) {
  return reinterpret_cast<void *>(&entry<number, place...>);
}

template <std::size_t... number>
std::array<void *, maxHooks> entries(std::index_sequence<number...> /*unused*/) {
  return {entryOf<number>(std::make_index_sequence<std::tuple_size_v<Arguments>>())...};
}

std::vector<int> all(const Call & /*call*/, int count) {
  std::vector<int> indices(count);
  for (int index = 0; index < count; ++index)
    indices[index] = index;
  return indices;
}

template <int flag>
std::vector<int> allIf(const Call &call, int count) {
  return all(call, call.number(flag, 0) != 0 ? count : 0);
}

std::vector<int> any(const Call &call, int /*count*/) { return {call.number(2, 0)}; }

std::vector<int> some(const Call &call, int /*count*/) {
  std::vector<int> indices;
  for (int at = call.number(2, 0); at-- > 0;)
    indices.push_back(call.number(3, at));
  return indices;
}

Interceptor::Interceptor(Library found) : library(found) {
  for (const Signature &signature : signatures())
    for (const char *name : {signature.blocking, signature.immediate, signature.persistent})
      if (name != nullptr)
        addTransfer(signature, name);

  addCompletion("Wait", -1, 0, all);
  addCompletion("Test", -1, 0, allIf<1>);
  addCompletion("Waitall", 0, 1, all);
  addCompletion("Testall", 0, 1, allIf<2>);
  addCompletion("Waitany", 0, 1, any);
  addCompletion("Testany", 0, 1, any);
  addCompletion("Waitsome", 0, 1, some);
  addCompletion("Testsome", 0, 1, some);
  add("Request_get_status", [this](const Arguments &arguments, const auto &forward) {
    const int result = forward();
    if (result == success && *reinterpret_cast<const int *>(arguments[1]) != 0)
      requests.complete(library.handleOf(arguments[0]));
    return result;
  });
  add("Start", [this](const Arguments &arguments, const auto &forward) {
    requests.start(library.handleIn(arguments[0], 0));
    return forward();
  });
  add("Startall", [this](const Arguments &arguments, const auto &forward) {
    for (int index = 0; index < static_cast<int>(arguments[0]); ++index)
      requests.start(library.handleIn(arguments[1], index));
    return forward();
  });
  add("Request_free", [this](const Arguments &arguments, const auto &forward) {
    requests.free(library.handleIn(arguments[0], 0), arguments[0]);
    return forward();
  });
  add("Type_free", [this](const Arguments &arguments, const auto &forward) {
    Loan::forgetType(library.handleIn(arguments[0], 0));
    return forward();
  });
}

const char *Interceptor::add(const char *name, Handler handler) {
  const std::string &full = numbers.emplace(std::string("MPI_") + name, hooks.size()).first->first;
  hooks.push_back({library.function('P' + full), std::move(handler)});
  return full.c_str();
}

void Interceptor::addTransfer(const Signature &signature, const char *name) {
  const bool isPersistent = name == signature.persistent;
  const bool hasRequest = name != signature.blocking;
  const char *const full = add(name);
  hooks.back().handler = [=, this, &signature](const Arguments &arguments, const auto &forward) {
    Loan loan(library, full);
    signature.describe({library, arguments, loan});
    if (!isPersistent)
      loan.begin();
    const int result = forward();
    if (hasRequest && result == success && !loan.isEmpty())
      requests.add(library.handleIn(arguments.at(signature.request), 0),
                   arguments.at(signature.request), std::move(loan), isPersistent);
    else
      loan.end();
    return result;
  };
}

void Interceptor::addCompletion(const char *name, int countAt, int requestsAt,
                                std::vector<int> (*completed)(const Call &, int count)) {
  add(name, [=, this](const Arguments &arguments, const auto &forward) {
    Loan none(library, "");
    const Call call{library, arguments, none};
    // The call overwrites the handles.
    std::vector<Word> handles(countAt < 0 ? 1 : std::max(call.number(countAt), 0));
    for (std::size_t index = 0; index < handles.size(); ++index)
      handles[index] = library.handleIn(arguments.at(requestsAt), index);
    const int result = forward();
    if (result == success)
      for (const int index : completed(call, static_cast<int>(handles.size())))
        if (index >= 0 && index < std::ssize(handles))
          requests.complete(handles[index], library.placeIn(arguments.at(requestsAt), index));
    return result;
  });
}

void *Interceptor::entryFor(std::string_view name) const {
  static const std::array all = entries(std::make_index_sequence<maxHooks>());
  // Fortran's bindings, and a program's own wrappers, call the profiling interface.
  name.remove_prefix(name.starts_with("PMPI_") ? 1 : 0);
  const auto found = name.starts_with("MPI_") ? numbers.find(name) : numbers.end();
  if (found == numbers.end() || hooks[found->second].function == nullptr)
    return nullptr;
  return all.at(found->second);
}

int Interceptor::call(std::size_t number, const Arguments &arguments) const {
  const Hook &hook = hooks[number];
  const auto forward = [&] {
    return std::apply(
        [&](auto... words) {
          return reinterpret_cast<int (*)(decltype(words)...)>(hook.function)(words...);
        },
        arguments);
  };
  // MPI's own parts call it too, with memory that is on loan already.
  thread_local bool isInside = false;
  if (isInside)
    return forward();
  struct Inside {
    Inside() { isInside = true; }
    ~Inside() { isInside = false; }
  } const inside;
  return hook.handler(arguments, forward);
}

} // namespace

void intercept() {
  static std::mutex mutex;
  static std::uint64_t covered = 0;
  const std::scoped_lock held(mutex);
  if (const std::uint64_t now = Loaded::generation(); std::exchange(covered, now) == now)
    return;
  const std::vector<Loaded> loaded = Loaded::all();
  if (interceptor == nullptr)
    if (const std::optional<Library> library = Library::findIn(loaded))
      interceptor = new Interceptor(*library);
  if (interceptor == nullptr)
    return;
  for (const Loaded &each : loaded) {
    // The handle keeps it loaded meanwhile.
    void *const handle =
        dlopen(each.path.empty() ? nullptr : each.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr)
      continue;
    each.redirect([](std::string_view name) { return interceptor->entryFor(name); });
    dlclose(handle);
  }
}

} // namespace heddle::check::mpi
