! Array sections with gaps in mpi_f08. The model is Fortran's own assignment.
program sections_test
  use checks
  use mpi_f08
  implicit none
  integer :: seed = 1

  call MPI_Init()
  call random_sections()
  call other_datatypes()
  call collectives()
  call nonblocking_collectives()
  call persistent_requests()
  call partitions()
  call one_sided()
  call refusals()
  call finish()

contains

  ! The same on every rank.
  integer function random(least, most)
    integer, intent(in) :: least, most
    seed = modulo(seed * 421 + 54773, 259200)
    random = least + seed * (most - least + 1) / 259200
  end function

  function numbers(count, owner)
    integer, intent(in) :: count, owner
    integer :: numbers(count), i
    numbers = [(1000 * owner + i, i = 1, count)]
  end function

  subroutine choose_section(first, last, step)
    integer, intent(out) :: first(3), last(3), step(3)
    integer :: i
    do i = 1, 3
      step(i) = random(1, 2)
      first(i) = random(1, 2)
      last(i) = random(4, 5)
      if (random(0, 3) > 0) cycle
      first(i) = last(i)
      last(i) = 1
      step(i) = -step(i)
    end do
  end subroutine

  subroutine random_sections()
    integer, target, asynchronous :: sent(5, 5, 5), received(5, 5, 5)
    integer :: model(5, 5, 5), f(3), l(3), s(3), trial, count, found
    integer, allocatable :: message(:), whole(:)
    integer, pointer :: from(:, :, :), to(:, :, :)
    type(MPI_Request) :: requests(2)
    type(MPI_Status) :: statuses(2)
    call start_case('random sections')
    sent = reshape(numbers(125, rank), shape(sent))
    do trial = 1, 200
      call choose_section(f, l, s)
      from => sent(f(1):l(1):s(1), f(2):l(2):s(2), f(3):l(3):s(3))
      message = pack(from, .true.) + 1000 * (left - rank)
      call choose_section(f, l, s)
      to => received(f(1):l(1):s(1), f(2):l(2):s(2), f(3):l(3):s(3))
      count = random(0, min(size(from), size(to)))
      whole = [message(:count), spread(-1, 1, size(to) - count)]
      model = -1
      model(f(1):l(1):s(1), f(2):l(2):s(2), f(3):l(3):s(3)) = reshape(whole, shape(to))
      received = -1
      call MPI_Irecv(to, size(to), MPI_INTEGER, left, 0, MPI_COMM_WORLD, requests(1))
      call MPI_Isend(from, count, MPI_INTEGER, right, 0, MPI_COMM_WORLD, requests(2))
      call MPI_Waitall(2, requests, statuses)
      call MPI_Get_count(statuses(1), MPI_INTEGER, found)
      call expect_equal([found, pack(received, .true.)], [count, pack(model, .true.)], 'the count and the array')
    end do
  end subroutine

  subroutine other_datatypes()
    integer, asynchronous :: sent(12), received(12)
    type(MPI_Datatype) :: alternate
    type(MPI_Request) :: requests(2)
    call start_case('other datatypes')
    sent = numbers(12, 0)
    received = 0
    call MPI_Sendrecv(sent(1::4), 8, MPI_BYTE, right, 0, received(2::3), 16, MPI_BYTE, left, 0, MPI_COMM_WORLD, &
                      MPI_STATUS_IGNORE)
    call expect_equal(received(:8), [0, 1, 0, 0, 5, 0, 0, 0], 'items smaller than elements')

    call MPI_Type_vector(3, 1, 2, MPI_INTEGER, alternate)
    call MPI_Type_commit(alternate)
    received = 0
    call MPI_Irecv(received(1::2), 1, alternate, left, 0, MPI_COMM_WORLD, requests(1))
    received(3) = 99
    call MPI_Isend(sent(2::2), 1, alternate, right, 0, MPI_COMM_WORLD, requests(2))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call expect_equal(received(1::2), [2, 99, 6, 0, 10, 0], 'items that straddle gaps')
    call MPI_Type_free(alternate)
  end subroutine

  subroutine collectives()
    integer :: table(3, ranks), mine(4), i
    call start_case('collectives')
    table = 0
    call MPI_Allgather(rank, 1, MPI_INTEGER, table(2, :), 1, MPI_INTEGER, MPI_COMM_WORLD)
    call expect_equal(pack(table, .true.), [(0, i, 0, i = 0, ranks - 1)], 'a gathered row')
    mine = [1, 2, 3, 4]
    call MPI_Allreduce(MPI_IN_PLACE, mine(::2), 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call expect_equal(mine, [ranks, 2, 3 * ranks, 4], 'a sum in place')
  end subroutine

  subroutine nonblocking_collectives()
    integer, asynchronous :: mine(4), sums(2, 2)
    type(MPI_Request) :: requests(2)
    integer :: index
    logical :: done
    call start_case('nonblocking collectives')
    mine = [1, 2, 3, 4]
    sums = 0
    call MPI_Iallreduce(mine(1::2), sums(1, :), 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, requests(1))
    call MPI_Iallreduce(mine(2::2), sums(2, :), 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, requests(2))
    call MPI_Waitany(2, requests, index, MPI_STATUS_IGNORE)
    call expect_equal(sums(index, :), ranks * mine(index::2), 'the first sum')
    done = .false.
    do while (.not. done)
      call MPI_Request_get_status(requests(3 - index), done, MPI_STATUS_IGNORE)
    end do
    call expect_equal(pack(sums, .true.), ranks * mine, 'both sums')
    sums = 0
    call MPI_Wait(requests(3 - index), MPI_STATUS_IGNORE)
    call expect(all(sums == 0), 'a result is copied back once')
  end subroutine

  subroutine persistent_requests()
    integer, asynchronous :: mine(4), sums(4)
    type(MPI_Request) :: request
    integer :: round
    call start_case('persistent requests')
    call MPI_Allreduce_init(mine(1::2), sums(2::2), 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, request)
    do round = 1, 3
      mine = round * [1, 2, 3, 4]
      sums = 0
      call MPI_Start(request)
      call MPI_Wait(request, MPI_STATUS_IGNORE)
      call expect_equal(sums, round * ranks * [0, 1, 0, 3], 'the sums')
    end do
    call MPI_Request_free(request)
  end subroutine

  subroutine partitions()
    integer, asynchronous :: sent(12), received(18)
    type(MPI_Request) :: requests(2)
    call start_case('partitions')
    sent = numbers(12, 0)
    received = 0
    call MPI_Psend_init(sent(::2), 3, 2_MPI_COUNT_KIND, MPI_INTEGER, right, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &
                        requests(1))
    call MPI_Precv_init(received(::3), 2, 3_MPI_COUNT_KIND, MPI_INTEGER, left, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &
                        requests(2))
    call MPI_Startall(2, requests)
    call MPI_Pready_range(0, 2, requests(1))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call expect_equal([received(::3), sum(received)], [sent(::2), 36], 'the partitions')
    call MPI_Request_free(requests(1))
    call MPI_Request_free(requests(2))
  end subroutine

  subroutine one_sided()
    integer, asynchronous :: exposed(3), mine(6)
    type(MPI_Win) :: window
    call start_case('one-sided')
    exposed = 10
    mine = numbers(6, 0)
    call MPI_Win_create(exposed, 12_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window)
    call MPI_Win_fence(0, window)
    call MPI_Accumulate(mine(::2), 3, MPI_INTEGER, right, 0_MPI_ADDRESS_KIND, 3, MPI_INTEGER, MPI_SUM, window)
    call MPI_Win_fence(0, window)
    call MPI_Get(mine(6:1:-2), 3, MPI_INTEGER, left, 0_MPI_ADDRESS_KIND, 3, MPI_INTEGER, window)
    call MPI_Win_fence(0, window)
    call expect_equal(mine, [1, 15, 3, 13, 5, 11], 'what came back')
    call MPI_Win_free(window)
  end subroutine

  subroutine refusals()
    integer, asynchronous :: mine(8)
    integer :: ierror, length
    character(MPI_MAX_ERROR_STRING) :: text
    type(MPI_Win) :: window
    call start_case('refusals')
    mine = 0
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)
    call MPI_Send(mine(::2), 5, MPI_INTEGER, right, 0, MPI_COMM_WORLD, ierror)
    call expect_class(ierror, MPI_ERR_BUFFER, 'a count beyond the section')
    call MPI_Error_string(ierror, text, length)
    call expect_equal(text, 'MPI_Send: the count and the datatype reach outside the array section', 'the sentence')
    call MPI_Win_create(mine(::2), 16_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, ierror)
    call expect_class(ierror, MPI_ERR_BUFFER, 'a window with gaps')
  end subroutine
end program
