! Extensions that MPICH 4.0's modules lack, so mpich_programs leaves this test out.
program extensions_test
  use checks
  use mpi
  implicit none
  integer :: ierror

  call MPI_Init(ierror)
  call gpu_queries()
  call finish()

contains

  subroutine gpu_queries()
    logical :: is_supported = .true.
    integer :: answers(3) = -1
    call start_case('GPU queries')
    call MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, is_supported, ierror)
    call expect(ierror == MPI_SUCCESS .and. .not. is_supported, 'no support')
    call MPIX_Query_cuda_support(answers(1))
    call MPIX_Query_hip_support(answers(2))
    call MPIX_Query_ze_support(answers(3))
    call expect_equal(answers, [0, 0, 0], 'the answers')
  end subroutine
end program
