! A module's name is part of the symbols of what it defines, so all modules here have MPICH's names.

! What mpi and mpi_f08 share.
module mpi_f08_types
  use, intrinsic :: iso_c_binding, only: c_int
  implicit none
  private :: c_int

  include 'kinds.inc'

  type, bind(c) :: MPI_Status
    integer(c_int) :: count_lo, count_hi_and_cancelled
    integer(c_int) :: MPI_SOURCE, MPI_TAG, MPI_ERROR
  end type

  interface MPI_Sizeof
    subroutine MPI_Sizeof_f08ts(x, size, ierror)
      type(*), dimension(..) :: x
      integer, intent(out) :: size
      integer, optional, intent(out) :: ierror
    end subroutine
  end interface

  interface PMPI_Sizeof
    subroutine PMPI_Sizeof_f08ts(x, size, ierror)
      type(*), dimension(..) :: x
      integer, intent(out) :: size
      integer, optional, intent(out) :: ierror
    end subroutine
  end interface

  include 'f08_handles.inc'
end module

! Only for programs built with MPICH's module mpi, whose handle types are these.
module mpi_constants
  use, intrinsic :: iso_c_binding, only: c_int
  implicit none

  type, bind(c) :: MPI_Status
    integer(c_int) :: count_lo, count_hi_and_cancelled
    integer(c_int) :: MPI_SOURCE, MPI_TAG, MPI_ERROR
  end type

  include 'handles.inc'
end module
