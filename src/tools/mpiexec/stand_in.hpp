// Speaks to Hydra or srun in the place of a rank that has exited.
#pragma once

#include "base/descriptor.hpp"
#include "pmi/stage.hpp"
#include "tools/mpiexec/signals.hpp"

namespace methane::mpiexec {

class StandIn {
public:
    // Before the rank starts.
    StandIn(int socket, int rank, int size);

    pmi::Stage stage() const { return pmi::stage_left_on(socket_).value_or(pmi::Stage::started); }
    // The cause of the failure has been shown, so the process's exit needs no more words.
    void note_last_word() const { pmi::leave_stage_on(socket_, pmi::Stage::finalized); }
    // A rank that has not called MPI_Init may have left that to a process in the background. Blocks while any
    // child of this process has the launcher's socket.
    void wait_for_heirs() const;
    // For a rank that has not called MPI_Init: whether others have. Blocks until every rank has called it or
    // exited, or until a signal asks the job to stop.
    bool is_awaited(const Signals& signals) const;
    // Hydra by itself overlooks a rank that fails before MPI_Init, and may report any other failure as 0.
    void end_job(int exit_status) const;

private:
    Descriptor own_copy_of_socket() const;

    int socket_, rank_, size_;
};

}  // namespace methane::mpiexec
