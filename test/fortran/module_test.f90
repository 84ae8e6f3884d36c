! The module mpi: strings, logicals, indices, and the arguments that differ from C's.
program module_test
  use, intrinsic :: iso_c_binding
  use checks
  use mpi
  implicit none
  integer :: ierror

  call MPI_Init(ierror)
  call names()
  call info_strings()
  call indices()
  call topologies()
  call memory()
  call sizes()
  call finish()

contains

  subroutine names()
    character(MPI_MAX_OBJECT_NAME) :: name
    character(4) :: short(2)
    integer :: length
    call start_case('names')
    call MPI_Comm_set_name(MPI_COMM_SELF, '  just me   ', ierror)
    name = repeat('x', len(name))
    call MPI_Comm_get_name(MPI_COMM_SELF, name, length, ierror)
    call expect_equal(name, '  just me', 'the name')
    call expect_equal(length, 9, 'its length')
    short = 'keep'
    call MPI_Type_get_name(MPI_REAL, short(1), length, ierror)
    call expect_equal(short(1) // short(2), 'MPI_keep', 'a name that does not fit')
  end subroutine

  subroutine info_strings()
    character(8) :: value
    integer :: info, length
    logical :: found
    call start_case('info strings')
    call MPI_Info_create(info, ierror)
    call MPI_Info_set(info, ' colour ', '  sea green ', ierror)
    value = 'as was'
    length = 0
    call MPI_Info_get_string(info, 'colour', length, value, found, ierror)
    call expect(found .and. length == 9 .and. value == 'as was', 'asking for the length')
    length = 3
    call MPI_Info_get_string(info, 'colour', length, value, found, ierror)
    call expect(length == 9 .and. value == 'sea', 'a value cut short')
    length = 100
    call MPI_Info_get_string(info, 'shape', length, value, found, ierror)
    call expect(.not. found .and. length == 100 .and. value == 'sea', 'a missing key')
    call MPI_Info_get(info, 'colour', 100, value, found, ierror)
    call expect_equal(value, 'sea gree', 'a value longer than its variable')
    call MPI_Info_get_nthkey(info, 0, value, ierror)
    call expect_equal(value, 'colour', 'the key')
    call MPI_Info_free(info, ierror)
  end subroutine

  subroutine indices()
    integer :: requests(3), statuses(MPI_STATUS_SIZE, 3), index, done(3), count
    integer, asynchronous :: number
    call start_case('indices')
    requests = MPI_REQUEST_NULL
    call MPI_Irecv(number, 1, MPI_INTEGER, 0, 4, MPI_COMM_SELF, requests(3), ierror)
    call MPI_Send(1, 1, MPI_INTEGER, 0, 4, MPI_COMM_SELF, ierror)
    call MPI_Waitany(3, requests, index, MPI_STATUS_IGNORE, ierror)
    call expect_equal(index, 3, 'the index')
    call MPI_Waitany(3, requests, index, MPI_STATUS_IGNORE, ierror)
    call expect_equal(index, MPI_UNDEFINED, 'the index when none is active')
    call MPI_Irecv(number, 1, MPI_INTEGER, 0, 5, MPI_COMM_SELF, requests(2), ierror)
    call MPI_Send(2, 1, MPI_INTEGER, 0, 5, MPI_COMM_SELF, ierror)
    call MPI_Waitsome(3, requests, count, done, statuses, ierror)
    call expect_equal([count, done(1), statuses(MPI_TAG, 1), number], [1, 2, 5, 2], 'what completed')
  end subroutine

  subroutine topologies()
    integer :: comm, dims(2), coords(2), in_degree, out_degree
    logical :: periods(2), weighted
    call start_case('topologies')
    call MPI_Cart_create(MPI_COMM_WORLD, 2, [ranks, 1], [.false., .true.], .false., comm, ierror)
    call MPI_Cart_get(comm, 2, dims, periods, coords, ierror)
    call expect(all(periods .eqv. [.false., .true.]), 'the periods')
    call MPI_Comm_free(comm, ierror)
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [left], MPI_UNWEIGHTED, 1, [right], MPI_UNWEIGHTED, &
                                        MPI_INFO_NULL, .false., comm, ierror)
    call MPI_Dist_graph_neighbors_count(comm, in_degree, out_degree, weighted, ierror)
    call expect(.not. weighted, 'MPI_UNWEIGHTED')
    call MPI_Comm_free(comm, ierror)
  end subroutine

  subroutine memory()
    type(c_ptr) :: address
    integer, pointer :: numbers(:)
    integer(MPI_ADDRESS_KIND) :: base, size, unit
    integer :: window, detached
    logical :: found
    call start_case('memory')
    call MPI_Alloc_mem(400_MPI_ADDRESS_KIND, MPI_INFO_NULL, address, ierror)
    call c_f_pointer(address, numbers, [100])
    call MPI_Win_create(numbers, 400_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, ierror)
    call MPI_Win_get_attr(window, MPI_WIN_BASE, base, found, ierror)
    call MPI_Win_get_attr(window, MPI_WIN_SIZE, size, found, ierror)
    call MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, unit, found, ierror)
    call expect(base == transfer(address, base) .and. size == 400 .and. unit == 4, "the window's attributes")
    call MPI_Win_free(window, ierror)
    numbers = 3
    call MPI_Buffer_attach(numbers, 400, ierror)
    call MPI_Buffer_detach(numbers(99), detached, ierror)
    call expect_equal([detached, numbers(99:)], [400, 3, 3], 'the detached buffer')
    call MPI_Free_mem(numbers, ierror)
  end subroutine

  subroutine sizes()
    integer(2) :: small = 0
    complex :: waves(3) = 0
    integer :: found(4), datatype
    call start_case('sizes')
    call MPI_Sizeof(small, found(1), ierror)
    call MPI_Sizeof(waves, found(2), ierror)
    call MPI_Sizeof('a', found(3), ierror)
    call MPI_Type_create_f90_real(15, MPI_UNDEFINED, datatype, ierror)
    call MPI_Type_size(datatype, found(4), ierror)
    call expect_equal(found, [2, 8, 1, 8], 'the sizes')
  end subroutine
end program
