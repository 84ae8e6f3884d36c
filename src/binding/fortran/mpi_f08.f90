module mpi_f08_compile_constants
  use mpi_f08_types
  implicit none

  logical, parameter :: MPI_SUBARRAYS_SUPPORTED = .true., MPI_ASYNC_PROTECTS_NONBLOCKING = .true.
  include 'f08_constants.inc'
end module

! The library knows these by their addresses (sentinels.hpp).
module mpi_f08_link_constants
  use, intrinsic :: iso_c_binding, only: c_int
  use mpi_f08_types, only: MPI_Status
  implicit none
  private :: c_int

  integer(c_int), target, bind(c, name='MPIR_F08_MPI_BOTTOM') :: MPI_BOTTOM
  integer(c_int), target, bind(c, name='MPIR_F08_MPI_IN_PLACE') :: MPI_IN_PLACE
  type(MPI_Status), target, bind(c, name='MPIR_F08_MPI_STATUS_IGNORE_OBJ') :: MPI_STATUS_IGNORE
  type(MPI_Status), target, bind(c, name='MPIR_F08_MPI_STATUSES_IGNORE_OBJ') :: MPI_STATUSES_IGNORE(1)
  integer, target :: MPI_BUFFER_AUTOMATIC, MPI_ERRCODES_IGNORE(1), MPI_UNWEIGHTED(1), MPI_WEIGHTS_EMPTY(1)
  character, target :: MPI_ARGV_NULL(1), MPI_ARGVS_NULL(1, 1)
end module

module mpi_f08
  use, intrinsic :: iso_c_binding, only: c_ptr
  use mpi_f08_callbacks
  use mpi_f08_compile_constants
  use mpi_f08_link_constants
  implicit none
  private :: c_ptr

  include 'f08_interfaces.inc'

  interface MPI_F_sync_reg
    subroutine MPI_F_sync_reg_f08ts(buf)
      type(*), dimension(..), asynchronous :: buf
    end subroutine
  end interface
end module
