# It lies beside the libraries that it swaps in. mpiexec finds it from its own place.
lib_LTLIBRARIES += libmethane_swap.la
libmethane_swap_la_SOURCES = \
    src/tools/swap/auditor.c \
    src/tools/swap/bare.h \
    src/tools/swap/name.h \
    src/tools/swap/static_tls.c src/tools/swap/static_tls.h
# Fewer segments load faster.
libmethane_swap_la_LDFLAGS = -module -avoid-version -Wl,--as-needed -Wl,-z,noseparate-code
# These follow the user's flags, which must not make it need any other library.
src/tools/swap/%.lo %_swap.la: private override CFLAGS += -Wall -Wextra $(WERROR) -fvisibility=hidden \
    -ffreestanding -fno-stack-protector -fno-sanitize=all
%_swap.la: private override LDFLAGS += -Wc,-fno-sanitize=all
%_swap.la: private override LIBS =

suppressionsdir = $(pkglibdir)
dist_suppressions_DATA = src/tools/swap/valgrind.supp

EXTRA_mpiexec_DEPENDENCIES = libmethane_swap.la
$(libmpiexec_la_OBJECTS): | build_options.h
