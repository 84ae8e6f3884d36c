"""Writes the C++ functions that Fortran programs call. They convert the arguments, and call C's function."""

from collections.abc import Iterable, Iterator

from .fortran_routines import NUMBER_TYPES, Argument, Routine

CXX_TYPES = {fortran: c for c, fortran in NUMBER_TYPES.items()} | {"type(c_ptr)": "MPI_Aint"}
HEADERS = ["arguments", "attributes", "callbacks", "sections", "staged_requests", "strings"]
# In these, the count and the datatype that follow a buffer describe all of it.
CHAPTERS_OF_MESSAGES = ["files", "one_sided", "partitioned", "point_to_point"]
ERROR_HANDLER_CALLS = {
    "comm": "PMPI_Comm_call_errhandler(*{}, code)",
    "file": "PMPI_File_call_errhandler(PMPI_File_f2c(*{}), code)",
    "session": "PMPI_Session_call_errhandler(*{}, code)",
    "win": "PMPI_Win_call_errhandler(*{}, code)",
}


def cxx_type(argument: Argument, is_f08: bool) -> str:
    if argument.is_buffer:
        return "const Descriptor" if is_f08 else "void"
    if argument.is_procedure:
        return "Procedure"
    return "char" if argument.is_string else CXX_TYPES.get(argument.type, "int")


def parameters(routine: Routine) -> str:
    """Fortran passes everything by address, and then the lengths of the strings."""
    listed = [f"{cxx_type(each, routine.is_f08)}* {each.parameter.name}" for each in routine.arguments]
    if routine.has_ierror:
        listed.append("int* ierror")
    listed += [f"int {each.parameter.name}_length" for each in routine.arguments if each.is_string]
    return ", ".join(listed)


def lifetime(routine: Routine) -> str:
    """For how long MPI uses the buffers."""
    name = routine.name
    if routine.chapter == "one_sided" or name.endswith("_begin") or routine.chapter == "partitioned":
        return "unknown"
    if any(argument.keyword == "request" for argument in routine.arguments):
        return "persistent_request" if name.endswith("_init") else "request"
    return "call"


def describe_sections(routine: Routine, values: dict[str, str]) -> Iterator[str]:
    """Lets a datatype stand for a section where one can, and changes `values` to pass it."""
    if routine.chapter not in CHAPTERS_OF_MESSAGES:
        return
    names = [name for name in values if name != "partitions"]
    repeats = ", *partitions" if "partitions" in values else ""
    for buffer, count, datatype in zip(names, names[1:], names[2:]):
        if values[buffer].startswith("sections.staged"):
            given = values[buffer].removeprefix("sections.staged(").removesuffix(")")
            yield f"const Message {buffer}_ = sections.described({given}, *{count}, *{datatype}{repeats});"
            values[buffer], values[count] = f"{buffer}_.address", f"{buffer}_.count"
            values[datatype] = f"{buffer}_.datatype"


def error_handler_call(routine: Routine) -> str:
    for parameter in reversed(routine.procedure.parameters):
        if parameter.kind.name in ERROR_HANDLER_CALLS and not parameter.is_output:
            return ERROR_HANDLER_CALLS[parameter.kind.name].format(parameter.name)
    return "PMPI_Comm_call_errhandler(MPI_COMM_SELF, code)"


def c_call(routine: Routine, prefix: str, values: dict[str, str]) -> str:
    return f"{prefix}{routine.procedure.c_name}({', '.join(values.values())})"


def c_arguments(routine: Routine) -> dict[str, str]:
    return {argument.parameter.name: argument.for_c for argument in routine.all_arguments}


def plain_body(routine: Routine, prefix: str) -> Iterator[str]:
    call = c_call(routine, prefix, c_arguments(routine))
    if not routine.has_ierror:
        yield f"return {call};" if routine.result else f"{call};"
    else:
        yield from ("int code = MPI_SUCCESS;", f"code = {call};", "if (ierror) *ierror = code;")


def body_for_sections(routine: Routine, prefix: str) -> Iterator[str]:
    values = c_arguments(routine)
    yield "int code = MPI_SUCCESS;"
    yield "try {"
    yield f"    Sections sections(Lifetime::{lifetime(routine)});"
    yield from (f"    {statement}" for statement in describe_sections(routine, values))
    yield f"    code = {c_call(routine, prefix, values)};"
    yield f"    sections.finish(code, {values.get('request', 'nullptr')});"
    yield "} catch (const Refusal& refusal) {"
    yield f'    code = refusal.code("{routine.name}");'
    yield f"    {error_handler_call(routine)};"
    yield "}"
    yield "if (ierror) *ierror = code;"


def body_for_vectors(routine: Routine, prefix: str, otherwise: str) -> Iterator[str]:
    """The usual case: no buffer can have gaps. Without an ierror, it jumps to C's function."""
    buffers = [each.parameter.name for each in routine.arguments if each.is_buffer]
    call = c_call(routine, prefix, c_arguments(routine) | {name: f"{name}->address()" for name in buffers})
    are_dense = " && ".join(f"{name}->is_scalar_or_dense_vector()" for name in buffers)
    passed_on = ", ".join(parameter.split()[-1] for parameter in parameters(routine).split(", "))
    yield f"if (!({are_dense})) return {otherwise}({passed_on});"
    yield f"if (!ierror) return void({call});"
    yield f"*ierror = {call};"


def definition(routine: Routine, body: Iterable[str]) -> str:
    """What follows the function's name."""
    statements = "".join(f"    {statement}\n" for statement in body)
    return f"({parameters(routine)}) {{\n{statements}}}"


def symbols(routine: Routine, prefix: str) -> list[str]:
    """The name that our modules import, and then the others that MPICH's do or did."""
    name = (prefix + routine.specific_name).lower()
    if not routine.is_f08:
        names = [name, name + "_cptr"] if routine.has_pointer_form else [name]
        return [spelling for each in names for spelling in (each + "_", each + "__", each, each.upper())]
    plain = (prefix + routine.name).lower()
    names = [name, f"{plain}{routine.suffix}_large"] if routine.is_large else [name]
    if prefix:
        names += [each.replace("_", "r_", 1) for each in names]
    in_module = [f"__mpi_f08_types_MOD_{plain}"] if routine.name.startswith("MPI_Status_f") else []
    return [each + "_" for each in names] + in_module


def glue(routines: list[Routine], prefix: str) -> Iterator[str]:
    """With the prefix P, the profiling routines, which call C's profiling functions."""
    yield from (f'#include "binding/fortran/{header}.hpp"' for header in HEADERS)
    yield from ("", '#pragma GCC diagnostic ignored "-Wunused-parameter"', "")
    yield from ("namespace methane::fortran {", "#pragma GCC visibility push(default)", 'extern "C" {', "")
    first_with_text: dict[str, str] = {}
    for routine in routines:
        names = symbols(routine, prefix)
        for_c = " ".join(c_arguments(routine).values())
        if "sections.staged" in for_c:
            general = names[0] + "with_gaps"
            text = definition(routine, body_for_sections(routine, prefix))
            yield f"[[gnu::cold, gnu::noinline]] static void {general}{text}"
            text = definition(routine, body_for_vectors(routine, prefix, otherwise=general))
        else:
            body = body_for_sections if "sections." in for_c else plain_body
            text = definition(routine, body(routine, prefix))
        original = first_with_text.setdefault(text, names[0])
        if original == names[0]:
            result = routine.result
            yield f"{result.c_type if result else 'void'} {names.pop(0)}{text}"
        if names:
            yield f'[[gnu::alias("{original}")]] decltype({original}) {", ".join(names)};'
        yield ""
    yield from ('}  // extern "C"', "#pragma GCC visibility pop", "}  // namespace methane::fortran")
