// MPIX_Quiesce and MPIX_Resume. Both are collective over the job, and fail on all ranks or on none.
#pragma once

namespace methane::checkpoint {

// If it throws, MPI goes on as before.
void quiesce();
// If it throws for a module that failed, MPI runs all the same.
void resume();

}  // namespace methane::checkpoint
