# Static, so that an unpacked tarball needs only the C library.
find_library(DFLOW_ARCHIVE_utf8proc libutf8proc.a REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")

file(GLOB library CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/stdlib/*.dflow)
add_custom_command(
  OUTPUT fold_calls.c
  COMMAND ${CMAKE_COMMAND} -DSTDLIB=${PROJECT_SOURCE_DIR}/stdlib -DOUTPUT=fold_calls.c -P
          ${CMAKE_CURRENT_SOURCE_DIR}/graph/fold_calls.cmake
  DEPENDS graph/fold_calls.cmake ${library})

add_library(dflow_compiler STATIC ${sources} fold_calls.c)
target_link_libraries(dflow_compiler PUBLIC dflow_runtime PRIVATE dflow_grammar dflow_stdlib ${DFLOW_ARCHIVE_utf8proc})
add_dependencies(dflow_compiler dflow_grammar)
target_compile_definitions(dflow_compiler PUBLIC DFLOW_VERSION="${PROJECT_VERSION}" DFLOW_SANITIZE="${DFLOW_SANITIZE}")

add_executable(dflow cli/main.c)
target_link_libraries(dflow dflow_compiler)
set_target_properties(dflow PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
