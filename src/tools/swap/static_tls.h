/* With an auditor, glibc fixes the size of its static thread-local storage before it loads the program's
 * libraries, which must then fit in a small surplus. jemalloc and ThreadSanitizer, for two, do not. Such a
 * program is started again, before any of its code has run, with the surplus as large as it needs. */
#pragma once

#include <link.h>

/* To be called for each library that is loaded before main(). It may not return. */
void make_room_for_tls(const struct link_map* library, char** arguments, char** environment);
