libcore_la_SOURCES += \
    src/netmod/collectives.hpp \
    src/netmod/environment.cpp src/netmod/environment.hpp \
    src/netmod/loader.cpp src/netmod/loader.hpp \
    src/netmod/netmod.hpp \
    src/netmod/support.hpp \
    src/netmod/ucx/defaults.cpp src/netmod/ucx/defaults.hpp

# A netmod is compiled once, and then either joins the core or becomes a plug-in.
NETMOD_PLUGIN_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version -Wl,--no-undefined

if UCX_NETMOD
noinst_LTLIBRARIES += libucx_netmod.la
libucx_netmod_la_SOURCES = \
    src/netmod/ucx/context.cpp src/netmod/ucx/context.hpp \
    src/netmod/ucx/mailbox.cpp src/netmod/ucx/mailbox.hpp \
    src/netmod/ucx/one_sided.cpp src/netmod/ucx/one_sided.hpp \
    src/netmod/ucx/schedules.cpp src/netmod/ucx/schedules.hpp \
    src/netmod/ucx/table.cpp \
    src/netmod/ucx/worker.cpp src/netmod/ucx/worker.hpp
libucx_netmod_la_CPPFLAGS = $(AM_CPPFLAGS) $(UCX_CFLAGS)
libucx_netmod_la_LIBADD = $(UCX_LIBS) $(FMT_LIBS)
if DIRECT_NETMOD
libucx_netmod_la_SOURCES += src/netmod/ucx/linked_in.cpp
libcore_la_LIBADD += libucx_netmod.la
else
pkglib_LTLIBRARIES += netmod_ucx.la
netmod_ucx_la_SOURCES = src/netmod/ucx/defaults.cpp
netmod_ucx_la_LDFLAGS = $(NETMOD_PLUGIN_LDFLAGS)
netmod_ucx_la_LIBADD = libucx_netmod.la
endif
endif
