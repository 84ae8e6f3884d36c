module mpi
  use, intrinsic :: iso_c_binding, only: c_ptr
  use mpi_f08_types
  implicit none
  private :: c_ptr

  include 'constants.inc'
  include 'variables.inc'
  include 'interfaces.inc'

  interface
    subroutine MPI_F_sync_reg(buf)
      !GCC$ attributes no_arg_check :: buf
      type(*), dimension(*) :: buf
    end subroutine
  end interface
end module
