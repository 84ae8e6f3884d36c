# Chooses the netmods to build, and sets NETMODS to their names. The first is the run-time default.
AC_DEFUN([METHANE_CHECK_NETMODS], [
  AC_ARG_WITH([netmod],
    [AS_HELP_STRING([--with-netmod=LIST],
                    [netmods to build, of ucx and ofi; the first is the default @<:@those found@:>@])])
  AC_ARG_WITH([ucx], [AS_HELP_STRING([--with-ucx=DIR], [where UCX is installed])])
  AC_ARG_WITH([libfabric], [AS_HELP_STRING([--with-libfabric=DIR], [where libfabric is installed])])
  AC_ARG_WITH([ucc], [AS_HELP_STRING([--with-ucc@<:@=DIR@:>@], [offer the collectives of UCC in the ucx netmod])])
  AC_ARG_ENABLE([direct-netmod],
    [AS_HELP_STRING([--enable-direct-netmod], [link one netmod into the library, and build no plug-in])])

  METHANE_FIND_LIBRARY([UCX], [ucx >= 1.13], [$with_ucx])
  methane_have_ucx=$methane_found
  AC_DEFINE_UNQUOTED([METHANE_UCX_FOLDER], ["$methane_libdir"], [Where UCX was found.])
  METHANE_FIND_LIBRARY([OFI], [libfabric >= 1.17], [$with_libfabric])
  methane_have_ofi=$methane_found
  AC_DEFINE_UNQUOTED([METHANE_OFI_FOLDER], ["$methane_libdir"], [Where libfabric was found.])

  NETMODS=
  AS_CASE([$with_netmod],
    [''|yes], [
      AS_IF([test $methane_have_ucx = yes || test "$with_ucx" = yes], [NETMODS=ucx])
      AS_IF([test $methane_have_ofi = yes || test "$with_libfabric" = yes], [NETMODS="$NETMODS ofi"])
      AS_IF([test "$enable_direct_netmod" = yes], [NETMODS=`echo $NETMODS | cut -d' ' -f1`])],
    [NETMODS=`echo "$with_netmod" | tr , ' '`])
  NETMODS=`echo $NETMODS`
  AS_IF([test -z "$NETMODS"],
    [AC_MSG_ERROR([found neither UCX nor libfabric: install libucx-dev or libfabric-dev, or give --with-ucx=DIR])])

  methane_build_ucx=no methane_build_ofi=no
  for methane_netmod in $NETMODS; do
    AS_CASE([$methane_netmod],
      [ucx], [methane_build_ucx=yes
              AS_IF([test $methane_have_ucx = no],
                [AC_MSG_ERROR([the ucx netmod needs UCX 1.13 or later: install libucx-dev, or give --with-ucx=DIR])])],
      [ofi], [methane_build_ofi=yes
              AS_IF([test $methane_have_ofi = no],
                [AC_MSG_ERROR([the ofi netmod needs libfabric 1.17 or later: install libfabric-dev, or give --with-libfabric=DIR])])],
      [AC_MSG_ERROR([--with-netmod takes ucx and ofi, not $methane_netmod])])
  done

  : ${with_ucc=no}
  METHANE_FIND_LIBRARY([UCC], [ucc], [$with_ucc])
  AS_IF([test "$with_ucc" != no], [
    AS_IF([test $methane_found = no], [AC_MSG_ERROR([UCC is not installed: give --with-ucc=DIR])])
    AS_IF([test $methane_build_ucx = no], [AC_MSG_ERROR([--with-ucc needs the ucx netmod])])])
  AM_CONDITIONAL([WITH_UCC], [test "$with_ucc" != no])

  AS_IF([test "$enable_direct_netmod" = yes], [
    AS_CASE([$NETMODS], [*' '*], [AC_MSG_ERROR([--enable-direct-netmod takes one netmod, not $NETMODS])])
    AC_DEFINE([METHANE_DIRECT_NETMOD], [1], [Whether the netmod is linked into the library.])])
  AC_DEFINE_UNQUOTED([METHANE_NETMODS], ["$NETMODS"], [The netmods built; the first is the default.])
  AC_SUBST([NETMODS])
  AM_CONDITIONAL([DIRECT_NETMOD], [test "$enable_direct_netmod" = yes])
  AM_CONDITIONAL([UCX_NETMOD], [test $methane_build_ucx = yes])
  AM_CONDITIONAL([OFI_NETMOD], [test $methane_build_ofi = yes])
])
