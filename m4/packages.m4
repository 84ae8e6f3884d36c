# METHANE_MISSING(WHAT, DEBIAN-PACKAGE)
AC_DEFUN([METHANE_MISSING], [AC_MSG_ERROR([$1 was not found; on Debian or Ubuntu, install the package $2])])

# METHANE_FIND_LIBRARY(VARIABLE, MODULE, DIR)
# Sets VARIABLE_CFLAGS, VARIABLE_LIBS, methane_libdir and methane_found for a pkg-config MODULE. If DIR is a
# folder, the library must be there, and VARIABLE_RPATH lets a shared library find it there at run time.
# It is apart because libtool does not pass it on from a convenience library.
AC_DEFUN([METHANE_FIND_LIBRARY], [
  methane_found=no
  AC_SUBST([$1_RPATH])
  AS_CASE(["$3"],
    [no], [],
    [''|yes|/usr|/usr/], [PKG_CHECK_MODULES([$1], [$2], [methane_found=yes], [:])
                         methane_libdir=`$PKG_CONFIG --variable=libdir '$2' 2>/dev/null`],
    [AC_MSG_CHECKING([for $2 in $3])
     for methane_libdir in "$3/lib" "$3/lib64"; do
       methane_pc=$methane_libdir/pkgconfig/m4_bpatsubst([$2], [ .*]).pc
       AS_IF([test -f "$methane_pc"], [
         methane_found=yes
         $1[]_CFLAGS="-isystem $3/include"
         $1[]_RPATH="-Wl,-rpath,$methane_libdir"
         $1[]_LIBS="-L$methane_libdir `PKG_CONFIG_PATH=$methane_libdir/pkgconfig $PKG_CONFIG --libs-only-l '$2'`"
         AS_IF([test $? -ne 0], [methane_found=no])
         break])
     done
     AC_MSG_RESULT([$methane_found])
     AS_IF([test $methane_found = no], [AC_MSG_ERROR([$3 has no $2: its pkg-config file is missing or too old])])])
])
