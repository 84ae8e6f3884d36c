// The variables that Fortran passes where C has special addresses: the common blocks of variables.inc, and
// the variables of mpi_f08_link_constants. A program may have its own copies, which then replace the
// library's.
#pragma once

#include <mpi.h>

namespace methane::fortran {
#pragma GCC visibility push(default)

struct FirstBlock {
    int bottom, in_place, status_ignore[MPI_F_STATUS_SIZE];
};
struct SecondBlock {
    int statuses_ignore[MPI_F_STATUS_SIZE], errcodes_ignore;
};
struct CharacterBlock {
    char argvs_null, argv_null;
};

namespace common {
extern FirstBlock first asm("mpipriv1_");
extern SecondBlock second asm("mpipriv2_");
extern CharacterBlock characters asm("mpiprivc_");
extern int unweighted asm("mpifcmb5_");
extern int weights_empty asm("mpifcmb9_");
extern int buffer_automatic asm("mpifcmba_");
}  // namespace common

namespace f08 {
extern int bottom asm("MPIR_F08_MPI_BOTTOM");
extern int in_place asm("MPIR_F08_MPI_IN_PLACE");
extern MPI_F08_status status_ignore asm("MPIR_F08_MPI_STATUS_IGNORE_OBJ");
extern MPI_F08_status statuses_ignore asm("MPIR_F08_MPI_STATUSES_IGNORE_OBJ");
extern int buffer_automatic asm("__mpi_f08_link_constants_MOD_mpi_buffer_automatic");
extern int errcodes_ignore asm("__mpi_f08_link_constants_MOD_mpi_errcodes_ignore");
extern int unweighted asm("__mpi_f08_link_constants_MOD_mpi_unweighted");
extern int weights_empty asm("__mpi_f08_link_constants_MOD_mpi_weights_empty");
extern char argv_null asm("__mpi_f08_link_constants_MOD_mpi_argv_null");
extern char argvs_null asm("__mpi_f08_link_constants_MOD_mpi_argvs_null");
}  // namespace f08

#pragma GCC visibility pop
}  // namespace methane::fortran
