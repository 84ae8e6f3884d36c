! The module mpi_f08: handles, keywords, large counts, statuses and errors.
program f08_test
  use, intrinsic :: iso_c_binding
  use checks
  use mpi_f08
  implicit none
  integer :: provided

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call keywords()
  call large_counts()
  call statuses()
  call errors()
  call detached_buffers()
  call finish()

contains

  subroutine keywords()
    type(MPI_Request) :: requests(2)
    integer, asynchronous :: received
    integer, allocatable :: gathered(:)
    integer :: i
    call start_case('keywords')
    allocate (gathered(ranks))
    call MPI_Irecv(comm=MPI_COMM_WORLD, buf=received, count=1, datatype=MPI_INTEGER, source=left, tag=0, &
                   request=requests(1))
    call MPI_Isend(rank, 1, MPI_INTEGER, dest=right, tag=0, comm=MPI_COMM_WORLD, request=requests(2))
    call expect(requests(1) /= MPI_REQUEST_NULL, 'a new request')
    call MPI_Waitall(2, array_of_statuses=MPI_STATUSES_IGNORE, array_of_requests=requests)
    call expect(requests(1) == MPI_REQUEST_NULL .and. received == left, 'the message')
    call MPI_Allgatherv(rank, 1, MPI_INTEGER, gathered, recvcounts=[(1, i = 1, ranks)], &
                        displs=[(ranks - i, i = 1, ranks)], recvtype=MPI_INTEGER, comm=MPI_COMM_WORLD)
    call expect_equal(gathered, [(ranks - i, i = 1, ranks)], 'the gathered ranks')
  end subroutine

  subroutine large_counts()
    integer(MPI_COUNT_KIND), parameter :: many = 5000000000_MPI_COUNT_KIND
    integer(MPI_COUNT_KIND) :: size, integers, addresses, large, datatypes
    integer :: narrow_size, combiner, sum(2)
    type(MPI_Datatype) :: long
    type(MPI_Op) :: op
    procedure(MPI_User_function_c) :: subtract
    call start_case('large counts')
    call MPI_Type_contiguous(many, MPI_INTEGER, long)
    call MPI_Type_size(long, size)
    call MPI_Type_size(long, narrow_size)
    call expect(size == 4 * many .and. narrow_size == MPI_UNDEFINED, 'the size')
    call MPI_Type_get_envelope(long, integers, addresses, large, datatypes, combiner)
    call expect(large == 1 .and. combiner == MPI_COMBINER_CONTIGUOUS, 'the envelope')
    call MPI_Type_free(long)
    call expect_equal(MPI_Aint_diff(MPI_Aint_add(many, 12_8), many), 12_8, 'address arithmetic')
    call MPI_Allreduce([1, 2], sum, 2_MPI_COUNT_KIND, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call expect_equal(sum, [ranks, 2 * ranks], 'the sum')
    call MPI_Op_create_c(subtract, .false., op)
    call MPI_Reduce_local([10, 10], sum, 2, MPI_INTEGER, op)
    call MPI_Op_free(op)
    call expect_equal(sum, 10 - [ranks, 2 * ranks], 'the difference')
  end subroutine

  subroutine statuses()
    type(MPI_Status) :: status, again
    integer :: as_array(MPI_STATUS_SIZE), count
    character(5) :: word
    call start_case('statuses')
    call MPI_Sendrecv('abc', 3, MPI_CHARACTER, right, 9, word, 5, MPI_CHARACTER, left, MPI_ANY_TAG, MPI_COMM_WORLD, &
                      status)
    call MPI_Status_f082f(status, as_array)
    call MPI_Status_f2f08(as_array, again)
    call MPI_Get_count(again, MPI_CHARACTER, count)
    call expect_equal([as_array(MPI_SOURCE), again%MPI_TAG, count], [left, 9, 3], 'the converted status')
    call expect_equal(word(:3), 'abc', 'the text')
  end subroutine

  subroutine errors()
    integer :: ierror, length
    character(MPI_MAX_ERROR_STRING) :: text
    call start_case('errors')
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)
    call MPI_Send(rank, 1, MPI_INTEGER, ranks, 0, MPI_COMM_WORLD, ierror)
    call expect_class(ierror, MPI_ERR_RANK, 'the class')
    call MPI_Error_string(ierror, text, length)
    call expect(index(text, 'MPI_Send') > 0 .and. length == len_trim(text), 'the sentence')
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL)
  end subroutine

  subroutine detached_buffers()
    integer, target, asynchronous :: room(100)
    type(c_ptr) :: address
    integer :: size
    call start_case('detached buffers')
    call MPI_Buffer_attach(room, 400)
    call MPI_Buffer_detach(address, size)
    call expect(c_associated(address, c_loc(room)) .and. size == 400, 'the buffer')
    call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0)
    call MPI_Bsend(rank, 1, MPI_INTEGER, right, 0, MPI_COMM_WORLD)
    call MPI_Recv(room, 1, MPI_INTEGER, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call MPI_Buffer_detach(address, size)
    call expect_equal(room(1), left, 'the message from the automatic buffer')
  end subroutine
end program

subroutine subtract(invec, inoutvec, len, datatype)
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  type(c_ptr), value :: invec, inoutvec
  integer(MPI_COUNT_KIND) :: len
  type(MPI_Datatype) :: datatype
  integer, pointer :: first(:), second(:)
  call c_f_pointer(invec, first, [len])
  call c_f_pointer(inoutvec, second, [len])
  second = first - second
end subroutine
