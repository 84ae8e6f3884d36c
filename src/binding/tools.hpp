// The tool interface's control variables, which are the settings. It works before MPI_Init too.
#pragma once

#include <string_view>

#include "base/constants.hpp"
#include "base/ref.hpp"
#include "datatype/datatype.hpp"

namespace methane::api {

// Of MPI_T's enumerations, the values that Methane's variables have.
enum class Verbosity { user_basic };
enum class BoundTo { no_object };
enum class Scope { all_equal };

void t_init_thread(ThreadLevel required, ThreadLevel& provided);
void t_finalize();

void t_cvar_get_num(int& count);
void t_cvar_get_index(std::string_view name, int& index);
void t_cvar_get_info(int index, char* name, int* name_room, Verbosity& verbosity, Ref<Datatype>& type,
                     void*& enumeration, char* description, int* description_room, BoundTo& bound_to,
                     Scope& scope);
void t_cvar_handle_alloc(int index, const void* object, void*& handle, int& count);
void t_cvar_handle_free(void*& handle);
void t_cvar_read(const void* handle, void* value);
// Only before MPI_Init, which acts on the settings.
void t_cvar_write(const void* handle, const void* value);

}  // namespace methane::api
