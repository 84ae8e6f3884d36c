AC_INIT([Methane], [0.1.0], [], [methane])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: ${CXXFLAGS=-O2}
: ${CFLAGS=-O2}
AC_PROG_CC
AC_PROG_CXX
AC_LANG([C++])
AM_PROG_AR
LT_INIT([disable-static pic-only])
AM_PATH_PYTHON([3.9], [], [:])

PKG_CHECK_MODULES([FMT], [fmt])
PKG_CHECK_MODULES([HWLOC], [hwloc])
PKG_CHECK_MODULES([HWY], [libhwy])
PKG_CHECK_MODULES([GTEST], [gmock gtest])
METHANE_CHECK_NETMODS

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
