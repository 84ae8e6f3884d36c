# METHANE_CHECK_FORTRAN
# Sets the conditional FORTRAN. MPICH's ABI for mpi_f08 is that of gfortran, so no other compiler will do.
AC_DEFUN([METHANE_CHECK_FORTRAN], [
  AC_ARG_ENABLE([fortran],
    [AS_HELP_STRING([--disable-fortran], [leave out mpif.h, mpi and mpi_f08 (default: build them if gfortran is found)])])
  methane_fortran=no
  AS_IF([test "$enable_fortran" != no && test -n "$FC"], [
    AC_MSG_CHECKING([whether $FC is gfortran 10 or later])
    AC_LANG_PUSH([Fortran])
    methane_saved_FCFLAGS=$FCFLAGS
    FCFLAGS="$FCFLAGS -fallow-argument-mismatch -ffree-line-length-none"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM], [methane_fortran=$ac_cv_fc_compiler_gnu])
    FCFLAGS=$methane_saved_FCFLAGS
    AC_LANG_POP([Fortran])
    AC_MSG_RESULT([$methane_fortran])])
  AS_IF([test $methane_fortran = no], [
    AS_CASE([$enable_fortran],
      [yes], [METHANE_MISSING([gfortran 10 or later], [gfortran])],
      [no], [],
      [AC_MSG_WARN([Fortran programs will need a build with the package gfortran installed])])])
  AM_CONDITIONAL([FORTRAN], [test $methane_fortran = yes])
])
