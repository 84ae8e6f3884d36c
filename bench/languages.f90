! Times a ping-pong from C and from each Fortran interface, on two ranks. They take turns in one job, so that they
! meet the same conditions, and each figure is the median of its turns.
program languages
  use, intrinsic :: iso_c_binding, only: c_int
  use mpi_f08
  implicit none
  integer, parameter :: turns = 301, sizes(*) = [8, 256, 1024, 4096, 65536]
  character(*), parameter :: names(*) = [character(7) :: 'C', 'mpi', 'mpi_f08']
  integer(c_int) :: message(maxval(sizes) / 4) = 0
  integer :: rank, ranks, row, turn, place, language, trips, count
  real(8) :: nanoseconds(turns, size(names)), start, medians(size(names))

  interface
    subroutine ping_pong_in_c(message, count, rank, trips) bind(c)
      import
      integer(c_int) :: message(*)
      integer(c_int), value :: count, rank, trips
    end subroutine
  end interface

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  if (ranks /= 2) stop 'Run this on 2 ranks.'
  if (rank == 0) print '(a, /, a8, a10, *(a18))', 'Nanoseconds one way, and the ratio to C', 'bytes', adjustr(names)
  do row = 1, size(sizes)
    count = sizes(row) / 4
    trips = 700 / (1 + sizes(row) / 1024)
    do turn = 1, turns
      do place = 1, size(names)
        language = 1 + modulo(turn + place, size(names))
        start = MPI_Wtime()
        if (language == 1) call ping_pong_in_c(message, count, rank, trips)
        if (language == 2) call ping_pong_with_module(message, count, rank, trips)
        if (language == 3) call ping_pong_with_f08()
        nanoseconds(turn, language) = (MPI_Wtime() - start) * 1d9 / (2 * trips)
      end do
    end do
    medians = [(median(nanoseconds(:, language)), language = 1, size(names))]
    if (rank == 0) print '(i8, f10.1, *(f11.1, f7.3))', sizes(row), medians(1), &
      (medians(language), medians(language) / medians(1), language = 2, size(names))
  end do
  call MPI_Finalize()

contains

  real(8) function median(values)
    real(8), intent(in) :: values(:)
    integer :: i
    median = minval(values, mask=[(2 * sum(merge(1, 0, values <= values(i))) > size(values), i = 1, size(values))])
  end function

  subroutine ping_pong_with_f08()
    integer :: trip
    do trip = 1, trips
      if (rank == 0) call MPI_Send(message, count, MPI_INTEGER, 1, 0, MPI_COMM_WORLD)
      call MPI_Recv(message, count, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
      if (rank == 1) call MPI_Send(message, count, MPI_INTEGER, 0, 0, MPI_COMM_WORLD)
    end do
  end subroutine
end program

! mpif.h calls the same routines.
subroutine ping_pong_with_module(message, count, rank, trips)
  use mpi
  implicit none
  integer :: message(*), count, rank, trips, trip, ierror
  do trip = 1, trips
    if (rank == 0) call MPI_Send(message, count, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, ierror)
    call MPI_Recv(message, count, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
    if (rank == 1) call MPI_Send(message, count, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, ierror)
  end do
end subroutine
