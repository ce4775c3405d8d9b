#include "tools/check/mpi/Signatures.h"

namespace heddle::check::mpi {
namespace {

using Use = Loan::Use;
using enum Loan::Use;

void use(const Call &call, Use how, int buffer, int count, int type, int times = 1) {
  call.loan.add(how, call.arguments.at(buffer), std::ptrdiff_t{call.number(count)} * times,
                call.arguments.at(type));
}

/// The buffer, its count and its type follow each other.
template <Use how, int at>
void plain(const Call &call) {
  use(call, how, at, at + 1, at + 2);
}

/// The other side's rank follows them.
template <Use how, int at = 0>
void message(const Call &call) {
  if (!call.library.isNoProcess(call.number(at + 3)))
    plain<how, at>(call);
}

int peers(const Call &call, int communicator) {
  return call.library.peersIn(call.arguments.at(communicator));
}

/// A count for each peer.
void each(const Call &call, Use how, int at, int communicator) {
  use(call, how, at, at + 1, at + 2, peers(call, communicator));
}

/// The buffer, its counts, their displacements and its type follow each other.
void varying(const Call &call, Use how, int at, int communicator) {
  if (call.library.isInPlace(call.arguments.at(at)))
    return;
  for (int peer = peers(call, communicator); peer-- > 0;)
    call.loan.add(how, call.arguments.at(at), call.number(at + 1, peer), call.arguments.at(at + 3),
                  call.number(at + 2, peer));
}

/// The same with a type for each peer, and displacements in bytes.
void typed(const Call &call, Use how, int at, int communicator) {
  if (call.library.isInPlace(call.arguments.at(at)))
    return;
  for (int peer = peers(call, communicator); peer-- > 0;)
    call.loan.add(how, call.arguments.at(at) + call.number(at + 2, peer), call.number(at + 1, peer),
                  call.library.handleIn(call.arguments.at(at + 3), peer));
}

/// The communicator follows the root's rank.
bool isRoot(const Call &call, int root) {
  return call.library.isRoot(call.number(root), call.arguments.at(root + 1));
}

/// Between two groups, those of the root's do not.
bool takesPart(const Call &call, int root) { return call.number(root) >= 0; }

void sendAndReceive(const Call &call) {
  message<Read>(call);
  message<Write, 5>(call);
}

void sendAndReplace(const Call &call) {
  if (call.library.isNoProcess(call.number(5)))
    message<Read>(call);
  else
    plain<Write, 0>(call);
}

void broadcast(const Call &call) {
  if (isRoot(call, 3))
    plain<Read, 0>(call);
  else if (takesPart(call, 3))
    plain<Write, 0>(call);
}

void reduce(const Call &call) {
  if (takesPart(call, 5))
    use(call, Read, 0, 2, 3);
  if (isRoot(call, 5))
    use(call, Write, 1, 2, 3);
}

void reduceForAll(const Call &call) {
  use(call, Read, 0, 2, 3);
  use(call, Write, 1, 2, 3);
}

void reduceAndScatterBlocks(const Call &call) {
  use(call, Read, 0, 2, 3, peers(call, 5));
  use(call, Write, 1, 2, 3);
}

void reduceAndScatter(const Call &call) {
  std::ptrdiff_t total = 0;
  for (int peer = peers(call, 5); peer-- > 0;)
    total += call.number(2, peer);
  call.loan.add(Read, call.arguments[0], total, call.arguments[3]);
  call.loan.add(Write, call.arguments[1], call.number(2, call.library.rankIn(call.arguments[5])),
                call.arguments[3]);
}

using Blocks = void(const Call &, Use, int at, int communicator);

template <Blocks blocks, int root>
void gather(const Call &call) {
  if (takesPart(call, root))
    plain<Read, 0>(call);
  if (isRoot(call, root))
    blocks(call, Write, 3, root + 1);
}

template <Blocks blocks, int root>
void scatter(const Call &call) {
  if (isRoot(call, root))
    blocks(call, Read, 0, root + 1);
  if (takesPart(call, root))
    plain<Write, root - 3>(call);
}

template <Blocks blocks, int communicator>
void gatherForAll(const Call &call) {
  plain<Read, 0>(call);
  blocks(call, Write, 3, communicator);
}

template <Blocks blocks, int communicator>
void allToAll(const Call &call) {
  blocks(call, Read, 0, communicator);
  blocks(call, Write, communicator / 2, communicator);
}

/// The packed bytes begin at a position, which is behind a pointer.
template <Use how, int at, int packed, int position>
void pack(const Call &call) {
  plain<how, at>(call);
  call.loan.addBytes(how == Read ? Write : Read, call.arguments[packed] + call.number(position, 0),
                     call.number(at + 1) * call.library.layoutOf(call.arguments[at + 2]).bytes);
}

/// MPI goes on using the buffer after the call, until a window's or a file's next synchronisation.
template <Use how, int at = 0>
void lasting(const Call &call) {
  plain<how, at>(call);
  call.loan.abandon();
}

/// -1 stands for no buffer.
template <int read, int written>
void unfollowed(const Call &call) {
  if constexpr (read >= 0)
    call.loan.abandon(Read, call.arguments[read]);
  call.loan.abandon(Write, call.arguments[written]);
}

constexpr auto table = std::to_array<Signature>({
    {"Send", "Isend", "Send_init", 6, message<Read>},
    {"Bsend", "Ibsend", "Bsend_init", 6, message<Read>},
    {"Rsend", "Irsend", "Rsend_init", 6, message<Read>},
    {"Ssend", "Issend", "Ssend_init", 6, message<Read>},
    {"Recv", "Irecv", "Recv_init", 6, message<Write>},
    {"Mrecv", "Imrecv", nullptr, 4, plain<Write, 0>},
    {"Sendrecv", "Isendrecv", nullptr, 11, sendAndReceive},
    {"Sendrecv_replace", "Isendrecv_replace", nullptr, 8, sendAndReplace},

    {"Bcast", "Ibcast", nullptr, 5, broadcast},
    {"Reduce", "Ireduce", nullptr, 7, reduce},
    {"Allreduce", "Iallreduce", nullptr, 6, reduceForAll},
    {"Scan", "Iscan", nullptr, 6, reduceForAll},
    {"Exscan", "Iexscan", nullptr, 6, reduceForAll},
    {"Reduce_local", nullptr, nullptr, 0, reduceForAll},
    {"Reduce_scatter", "Ireduce_scatter", nullptr, 6, reduceAndScatter},
    {"Reduce_scatter_block", "Ireduce_scatter_block", nullptr, 6, reduceAndScatterBlocks},
    {"Gather", "Igather", nullptr, 8, gather<each, 6>},
    {"Gatherv", "Igatherv", nullptr, 9, gather<varying, 7>},
    {"Scatter", "Iscatter", nullptr, 8, scatter<each, 6>},
    {"Scatterv", "Iscatterv", nullptr, 9, scatter<varying, 7>},
    {"Allgather", "Iallgather", nullptr, 7, gatherForAll<each, 6>},
    {"Allgatherv", "Iallgatherv", nullptr, 8, gatherForAll<varying, 7>},
    {"Alltoall", "Ialltoall", nullptr, 7, allToAll<each, 6>},
    {"Alltoallv", "Ialltoallv", nullptr, 9, allToAll<varying, 8>},
    {"Alltoallw", "Ialltoallw", nullptr, 9, allToAll<typed, 8>},

    {"Neighbor_allgather", "Ineighbor_allgather", nullptr, 7, unfollowed<0, 3>},
    {"Neighbor_allgatherv", "Ineighbor_allgatherv", nullptr, 8, unfollowed<0, 3>},
    {"Neighbor_alltoall", "Ineighbor_alltoall", nullptr, 7, unfollowed<0, 3>},
    {"Neighbor_alltoallv", "Ineighbor_alltoallv", nullptr, 9, unfollowed<0, 4>},
    {"Neighbor_alltoallw", "Ineighbor_alltoallw", nullptr, 9, unfollowed<0, 4>},

    {"Pack", nullptr, nullptr, 0, pack<Read, 0, 3, 5>},
    {"Unpack", nullptr, nullptr, 0, pack<Write, 3, 0, 2>},

    {"Win_create", nullptr, nullptr, 0, unfollowed<-1, 0>},
    {"Win_attach", nullptr, nullptr, 0, unfollowed<-1, 1>},
    {"Put", "Rput", nullptr, 8, lasting<Read>},
    {"Get", "Rget", nullptr, 8, lasting<Write>},
    {"Accumulate", "Raccumulate", nullptr, 9, lasting<Read>},
    {"Get_accumulate", "Rget_accumulate", nullptr, 12, unfollowed<0, 3>},
    {"Fetch_and_op", nullptr, nullptr, 0, unfollowed<0, 1>},
    {"Compare_and_swap", nullptr, nullptr, 0, unfollowed<0, 2>},

    {"File_read", "File_iread", nullptr, 4, plain<Write, 1>},
    {"File_read_all", "File_iread_all", nullptr, 4, plain<Write, 1>},
    {"File_read_shared", "File_iread_shared", nullptr, 4, plain<Write, 1>},
    {"File_read_ordered", nullptr, nullptr, 0, plain<Write, 1>},
    {"File_read_at", "File_iread_at", nullptr, 5, plain<Write, 2>},
    {"File_read_at_all", "File_iread_at_all", nullptr, 5, plain<Write, 2>},
    {"File_read_all_begin", nullptr, nullptr, 0, lasting<Write, 1>},
    {"File_read_at_all_begin", nullptr, nullptr, 0, lasting<Write, 2>},
    {"File_write", "File_iwrite", nullptr, 4, plain<Read, 1>},
    {"File_write_all", "File_iwrite_all", nullptr, 4, plain<Read, 1>},
    {"File_write_shared", "File_iwrite_shared", nullptr, 4, plain<Read, 1>},
    {"File_write_ordered", nullptr, nullptr, 0, plain<Read, 1>},
    {"File_write_at", "File_iwrite_at", nullptr, 5, plain<Read, 2>},
    {"File_write_at_all", "File_iwrite_at_all", nullptr, 5, plain<Read, 2>},
    {"File_write_all_begin", nullptr, nullptr, 0, lasting<Read, 1>},
    {"File_write_at_all_begin", nullptr, nullptr, 0, lasting<Read, 2>},
});

} // namespace

std::span<const Signature> signatures() { return table; }

} // namespace heddle::check::mpi
