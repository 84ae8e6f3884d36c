! Fortran beside C (c_side.c): profiling, attributes and sentinels.
module c_side
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int), bind(c) :: barriers_seen, sends_seen, attribute_calls_seen

  interface
    integer(c_int) function create_key_in_c() bind(c)
      import
    end function
    subroutine set_in_c(comm, key, address) bind(c)
      import
      integer(c_int), value :: comm, key
      type(c_ptr), value :: address
    end subroutine
    type(c_ptr) function get_in_c(comm, key) bind(c)
      import
      integer(c_int), value :: comm, key
    end function
    integer(c_int) function sentinel_number(status) bind(c)
      import
      type(*) :: status
    end function
  end interface
end module

program languages_test
  use c_side
  use checks
  implicit none
  integer :: ierror

  call MPI_Init(ierror)
  call start_case('profiling')
  call through_header()
  call through_module()
  call through_f08()
  call expect_equal([barriers_seen, sends_seen, attribute_calls_seen], [3, 4, 1], 'the calls that the tool saw')
  call attributes()
  call finish()

contains

  subroutine through_header()
    include 'mpif.h'
    call MPI_BARRIER(MPI_COMM_WORLD, ierror)
    call PMPI_BARRIER(MPI_COMM_WORLD, ierror)
    call MPI_SEND(rank, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, ierror)
    call expect_equal(sentinel_number(MPI_STATUS_IGNORE(1)), 1, 'MPI_F_STATUS_IGNORE')
  end subroutine

  subroutine through_module()
    use mpi
    call MPI_Barrier(MPI_COMM_WORLD, ierror)
    call MPI_Send(rank, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, ierror)
    call PMPI_Send(rank, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, ierror)
    call expect_equal(sentinel_number(MPI_STATUSES_IGNORE(1, 1)), 2, 'MPI_F_STATUSES_IGNORE')
  end subroutine

  subroutine through_f08()
    use mpi_f08
    integer :: numbers(4) = 0
    call MPI_Barrier(MPI_COMM_WORLD)
    call PMPI_Barrier(MPI_COMM_WORLD)
    call MPI_Send(rank, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD)
    call MPI_Send(numbers(::2), 2, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, create_key_in_c(), 1_MPI_ADDRESS_KIND)
    call expect_equal([sentinel_number(MPI_STATUS_IGNORE), sentinel_number(MPI_STATUSES_IGNORE(1))], [3, 4], &
                      "mpi_f08's sentinels")
  end subroutine

  subroutine attributes()
    use mpi
    integer(MPI_ADDRESS_KIND), parameter :: big = 2_MPI_ADDRESS_KIND**40
    integer(MPI_ADDRESS_KIND) :: value
    integer(MPI_ADDRESS_KIND), pointer :: wide
    integer, pointer :: narrow
    integer, target :: anything
    integer :: keys(2), i, original, copy
    logical :: found
    call start_case('attributes')
    keys(1) = create_key_in_c()
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keys(2), 0_MPI_ADDRESS_KIND, ierror)
    do i = 1, 2
      call MPI_Comm_dup(MPI_COMM_SELF, original, ierror)
      call MPI_Comm_set_attr(original, keys(i), big, ierror)
      call MPI_Comm_dup(original, copy, ierror)
      call MPI_Comm_free(original, ierror)
      call c_f_pointer(get_in_c(copy, keys(i)), wide)
      call MPI_Comm_get_attr(copy, keys(i), value, found, ierror)
      call expect(wide == big .and. value == big, 'a copy of an integer from Fortran')

      call MPI_ATTR_PUT(copy, keys(i), -3, ierror)
      call c_f_pointer(get_in_c(copy, keys(i)), narrow)
      call expect_equal(narrow, -3, 'a plain integer, seen from C')

      call set_in_c(copy, keys(i), c_loc(anything))
      call MPI_Comm_get_attr(copy, keys(i), value, found, ierror)
      call expect_equal(value, transfer(c_loc(anything), value), 'an address from C')
      call MPI_Comm_free(copy, ierror)
    end do
  end subroutine
end program
