! Counts checks, and reports them as test/mpi/run expects. It calls only profiling routines, so that tests can count
! the calls of the others.
module checks
  use mpi_f08
  implicit none
  private
  public :: start_case, expect, expect_equal, expect_class, finish, rank, ranks, left, right

  integer, protected :: rank = -1, ranks, left, right
  integer :: cases = 0, failures = 0
  character(:), allocatable :: current

  interface expect_equal
    module procedure expect_integer, expect_address, expect_integers, expect_text
  end interface

contains

  subroutine start_case(name)
    character(*), intent(in) :: name
    call PMPI_Comm_rank(MPI_COMM_WORLD, rank)
    call PMPI_Comm_size(MPI_COMM_WORLD, ranks)
    left = modulo(rank - 1, ranks)
    right = modulo(rank + 1, ranks)
    current = name
    cases = cases + 1
  end subroutine

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition) return
    failures = failures + 1
    print '(a, i0, 4a)', 'FAILED on rank ', rank, ', in ', current, ': ', what
  end subroutine

  subroutine expect_integers(found, wanted, what)
    integer, intent(in) :: found(:), wanted(:)
    character(*), intent(in) :: what
    logical :: same
    same = size(found) == size(wanted)
    if (same) same = all(found == wanted)
    call expect(same, what)
    if (.not. same) print '(a, *(1x, i0))', '  found', found
    if (.not. same) print '(a, *(1x, i0))', ' wanted', wanted
  end subroutine

  subroutine expect_integer(found, wanted, what)
    integer, intent(in) :: found, wanted
    character(*), intent(in) :: what
    call expect_integers([found], [wanted], what)
  end subroutine

  subroutine expect_address(found, wanted, what)
    integer(MPI_ADDRESS_KIND), intent(in) :: found, wanted
    character(*), intent(in) :: what
    call expect_integers(transfer(found, [0]), transfer(wanted, [0]), what)
  end subroutine

  subroutine expect_text(found, wanted, what)
    character(*), intent(in) :: found, wanted, what
    call expect(found == wanted, what // ' is "' // trim(found) // '"')
  end subroutine

  subroutine expect_class(code, wanted, what)
    integer, intent(in) :: code, wanted
    character(*), intent(in) :: what
    integer :: found
    call PMPI_Error_class(code, found)
    call expect_equal(found, wanted, what)
  end subroutine

  subroutine finish()
    call PMPI_Allreduce(MPI_IN_PLACE, failures, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call PMPI_Finalize()
    if (failures > 0) stop 1
    if (rank == 0) print '(i0, a)', cases, ' passed, 0 failed'
  end subroutine
end module
