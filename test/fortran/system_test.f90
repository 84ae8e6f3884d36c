! Files, sessions and new processes, whose arguments need more than an address.
module file_callbacks
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  type(MPI_File) :: handled_file

contains

  subroutine note_error(file, error_code)
    type(MPI_File) :: file
    integer :: error_code
    handled_file = file
  end subroutine

  subroutine add_state(userbuf, datatype, count, filebuf, position, extra_state, ierror)
    type(c_ptr), value :: userbuf, filebuf
    type(MPI_Datatype) :: datatype
    integer :: count, ierror
    integer(MPI_OFFSET_KIND) :: position
    integer(MPI_ADDRESS_KIND) :: extra_state
    integer, pointer :: in_memory(:), in_file(:)
    call c_f_pointer(userbuf, in_memory, [position + count])
    call c_f_pointer(filebuf, in_file, [count])
    in_file = in_memory(position + 1:) + int(extra_state)
    ierror = MPI_SUCCESS
  end subroutine

  subroutine native_extent(datatype, extent, extra_state, ierror)
    type(MPI_Datatype) :: datatype
    integer(MPI_ADDRESS_KIND) :: extent, extra_state, lower
    integer :: ierror
    call MPI_Type_get_extent(datatype, lower, extent, ierror)
  end subroutine
end module

program system_test
  use checks
  use file_callbacks
  implicit none
  type(MPI_Comm) :: parent

  call MPI_Init()
  call MPI_Comm_get_parent(parent)
  if (parent /= MPI_COMM_NULL) then
    call report_arguments()
  else
    call files()
    call sessions()
    call spawns()
    call finish()
  end if

contains

  subroutine files()
    type(MPI_File) :: file
    type(MPI_Errhandler) :: handler
    character(40) :: name
    integer :: numbers(6), ierror
    call start_case('files')
    write (name, '(a, i0, a)') 'fortran_', getpid(), '.tmp'
    call MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, &
                       MPI_INFO_NULL, fh=file)
    call MPI_Register_datarep('shifted ', MPI_CONVERSION_FN_NULL, add_state, native_extent, 100_MPI_ADDRESS_KIND)
    call MPI_File_set_view(file, 0_MPI_OFFSET_KIND, MPI_INTEGER, MPI_INTEGER, 'shifted', MPI_INFO_NULL)
    numbers = [1, 2, 3, 4, 5, 6]
    call MPI_File_write(file, numbers, 3, MPI_INTEGER, MPI_STATUS_IGNORE)
    call MPI_File_read_at(file, 0_MPI_OFFSET_KIND, numbers(2::2), 3, MPI_INTEGER, MPI_STATUS_IGNORE)
    call expect_equal(numbers, [1, 101, 3, 102, 5, 103], 'what was converted once')

    call MPI_File_create_errhandler(note_error, handler)
    call MPI_File_set_errhandler(file, handler)
    call MPI_Errhandler_free(handler)
    call MPI_File_set_size(file, -1_MPI_OFFSET_KIND, ierror)
    call expect(ierror /= MPI_SUCCESS .and. handled_file == file, "the handler's file")
    call MPI_File_close(file)
    call expect(file == MPI_FILE_NULL, 'the closed file')
  end subroutine

  subroutine sessions()
    type(MPI_Session) :: session
    type(MPI_Group) :: group
    character(MPI_MAX_PSET_NAME_LEN) :: name
    integer :: length, whole_length, size
    call start_case('sessions')
    call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session)
    whole_length = 0
    call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, whole_length, name)
    length = whole_length
    call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, length, name)
    call expect(name(:6) == 'mpi://' .and. len_trim(name) == whole_length, 'the name of a set')
    call MPI_Group_from_session_pset(session, 'mpi://WORLD  ', group)
    call MPI_Group_size(group, size)
    call expect_equal(size, ranks, "the world's size")
    call MPI_Group_free(group)
    call MPI_Session_finalize(session)
  end subroutine

  subroutine report_arguments()
    character(20) :: word, line
    integer :: i
    line = ''
    do i = 1, command_argument_count()
      call get_command_argument(i, word)
      line = trim(line) // '<' // trim(word) // '>'
    end do
    call MPI_Send(line, len(line), MPI_CHARACTER, 0, 0, parent)
    call MPI_Comm_disconnect(parent)
    call MPI_Finalize()
  end subroutine

  subroutine expect_arguments(children, wanted)
    type(MPI_Comm) :: children
    character(*), intent(in) :: wanted(0:)
    character(20) :: line
    integer :: child
    do child = 0, merge(ubound(wanted, 1), -1, rank == 0)
      call MPI_Recv(line, len(line), MPI_CHARACTER, child, 0, children, MPI_STATUS_IGNORE)
      call expect_equal(line, wanted(child), "a child's command line")
    end do
    call MPI_Comm_disconnect(children)
  end subroutine

  subroutine spawns()
    character(500) :: program
    type(MPI_Comm) :: children
    integer :: codes(2)
    call start_case('spawns')
    call get_command_argument(0, program)
    call MPI_Comm_spawn(program, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, MPI_ERRCODES_IGNORE)
    call expect_arguments(children, [' '])
    call MPI_Comm_spawn_multiple(2, [program, program], reshape([' a ', 'b c', '   ', 'd  ', '   ', '   '], [2, 3]), &
                                 [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], 0, MPI_COMM_WORLD, children, codes)
    call expect_equal(codes, [MPI_SUCCESS, MPI_SUCCESS], 'the codes')
    call expect_arguments(children, ['<a>     ', '<b c><d>'])
  end subroutine
end program
