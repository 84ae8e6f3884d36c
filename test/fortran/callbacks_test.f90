! Ops, error handlers, attributes and generalized requests, written in Fortran.
module callbacks
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  integer(MPI_ADDRESS_KIND) :: deleted_sum = 0, freed_state = 0
  integer :: handled_code = MPI_SUCCESS
  type(MPI_Comm) :: handled_comm
  logical :: cancelled_when_complete = .true.

contains

  ! Does not commute.
  subroutine append_digit(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: first(:), second(:)
    call c_f_pointer(invec, first, [len])
    call c_f_pointer(inoutvec, second, [len])
    if (datatype == MPI_INTEGER) second = 10 * first + second
  end subroutine

  subroutine note_error(comm, error_code)
    type(MPI_Comm) :: comm
    integer :: error_code
    handled_comm = comm
    handled_code = error_code
  end subroutine

  subroutine add_state(oldcomm, key, extra_state, value, copy, flag, ierror)
    type(MPI_Comm) :: oldcomm
    integer :: key, ierror
    integer(MPI_ADDRESS_KIND) :: extra_state, value, copy
    logical :: flag
    copy = value + extra_state
    flag = .true.
    ierror = merge(MPI_ERR_INTERN, MPI_SUCCESS, value < 0)
  end subroutine

  subroutine note_deletion(comm, key, value, extra_state, ierror)
    type(MPI_Comm) :: comm
    integer :: key, ierror
    integer(MPI_ADDRESS_KIND) :: value, extra_state
    deleted_sum = deleted_sum + value
    ierror = MPI_SUCCESS
  end subroutine

  subroutine query(extra_state, status, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    type(MPI_Status) :: status
    integer :: ierror
    status%MPI_TAG = int(extra_state)
    call MPI_Status_set_cancelled(status, .false., ierror)
  end subroutine

  subroutine note_freeing(extra_state, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    integer :: ierror
    freed_state = extra_state
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_cancelling(extra_state, complete, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    logical :: complete
    integer :: ierror
    cancelled_when_complete = complete
    ierror = MPI_SUCCESS
  end subroutine
end module

program callbacks_test
  use callbacks
  use checks
  implicit none

  call MPI_Init()
  call ops()
  call error_handlers()
  call attributes()
  call predefined_callbacks()
  call generalized_requests()
  call finish()

contains

  subroutine ops()
    type(MPI_Op) :: op
    integer :: numbers(2)
    call start_case('ops')
    numbers = [3, 4]
    call MPI_Op_create(append_digit, .false., op)
    call MPI_Reduce_local([1, 2], numbers, 2, MPI_INTEGER, op)
    call MPI_Op_free(op)
    call expect_equal(numbers, [13, 24], 'the result')
  end subroutine

  subroutine error_handlers()
    type(MPI_Errhandler) :: handler
    call start_case('error handlers')
    call MPI_Comm_create_errhandler(note_error, handler)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler)
    call MPI_Errhandler_free(handler)
    call MPI_Send(rank, 1, MPI_INTEGER, 0, -7, MPI_COMM_WORLD)
    call expect_class(handled_code, MPI_ERR_TAG, 'the class')
    call expect(handled_comm == MPI_COMM_WORLD, 'the communicator')
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL)
  end subroutine

  subroutine attributes()
    integer(MPI_ADDRESS_KIND), parameter :: big = 2_MPI_ADDRESS_KIND**40
    integer(MPI_ADDRESS_KIND) :: value
    type(MPI_Comm) :: first, second
    integer :: key, ierror
    logical :: found
    call start_case('attributes')
    call MPI_Comm_create_keyval(add_state, note_deletion, key, 5_MPI_ADDRESS_KIND)
    call MPI_Comm_dup(MPI_COMM_SELF, first)
    call MPI_Comm_set_errhandler(first, MPI_ERRORS_RETURN)
    call MPI_Comm_set_attr(first, key, -1_MPI_ADDRESS_KIND)
    call MPI_Comm_dup(first, second, ierror)
    call expect_equal(ierror, MPI_ERR_INTERN, "the callback's code")
    call MPI_Comm_set_attr(first, key, big)
    call MPI_Comm_dup(first, second)
    call MPI_Comm_get_attr(second, key, value, found)
    call expect_equal(value, big + 5, 'the copy')
    call MPI_Comm_free_keyval(key)
    call MPI_Comm_free(first)
    call MPI_Comm_free(second)
    call expect_equal(deleted_sum, 2 * big + 4, 'the deleted values')
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_HOST, value, found)
    call expect(found .and. value == MPI_PROC_NULL, 'MPI_HOST')
  end subroutine

  subroutine predefined_callbacks()
    integer(MPI_ADDRESS_KIND) :: value
    type(MPI_Datatype) :: original, copy
    integer :: copied, dropped
    logical :: found
    call start_case('predefined callbacks')
    call MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, copied, 0_MPI_ADDRESS_KIND)
    call MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, dropped, 0_MPI_ADDRESS_KIND)
    call MPI_Type_dup(MPI_INTEGER, original)
    call MPI_Type_set_attr(original, copied, 11_MPI_ADDRESS_KIND)
    call MPI_Type_set_attr(original, dropped, 12_MPI_ADDRESS_KIND)
    call MPI_Type_dup(original, copy)
    call MPI_Type_free(original)
    call MPI_Type_get_attr(copy, copied, value, found)
    call expect(found .and. value == 11, 'the copied attribute')
    call MPI_Type_get_attr(copy, dropped, value, found)
    call expect(.not. found, 'the dropped attribute')
    call MPI_Type_free(copy)
  end subroutine

  subroutine generalized_requests()
    type(MPI_Request) :: request
    type(MPI_Status) :: status
    call start_case('generalized requests')
    call MPI_Grequest_start(query, note_freeing, note_cancelling, 42_MPI_ADDRESS_KIND, request)
    call MPI_Cancel(request)
    call MPI_Grequest_complete(request)
    call MPI_Wait(request, status)
    call expect(status%MPI_TAG == 42 .and. freed_state == 42 .and. .not. cancelled_when_complete, 'the callbacks')
  end subroutine
end program
