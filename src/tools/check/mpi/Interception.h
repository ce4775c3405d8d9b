// Puts the checker between a program and its MPI. It redirects the program's imports, and preloads
// nothing: so it needs no help from whatever starts the ranks, and other programs never meet it.

#pragma once

namespace heddle::check::mpi {

/// Covers the code that is loaded now. It is cheap if none is new.
void intercept();

} // namespace heddle::check::mpi
