# Static, so that an unpacked tarball needs only the C library.
find_library(DFLOW_ARCHIVE_utf8proc libutf8proc.a REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")

# Tables that are made from the library's declarations and the rules' files, so that nobody has to keep them.
file(GLOB library CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/stdlib/*.dflow)
file(GLOB rules CONFIGURE_DEPENDS rules/*.c)
foreach(script graph/fold_calls.cmake review/rule_list.cmake engines/sql/relayed.cmake)
  cmake_path(GET script STEM table)
  add_custom_command(
    OUTPUT ${table}.c
    COMMAND ${CMAKE_COMMAND} -DSTDLIB=${PROJECT_SOURCE_DIR}/stdlib -DRULES=${CMAKE_CURRENT_SOURCE_DIR}/rules
            -DOUTPUT=${table}.c -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}
    DEPENDS ${script} ${library} ${rules} ${CMAKE_CURRENT_SOURCE_DIR}/rules)
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${table}.c)
endforeach()

add_library(dflow_compiler STATIC ${sources})
target_link_libraries(dflow_compiler PUBLIC dflow_runtime PRIVATE dflow_grammar dflow_stdlib ${DFLOW_ARCHIVE_utf8proc})
add_dependencies(dflow_compiler dflow_grammar)
target_compile_definitions(dflow_compiler PUBLIC DFLOW_VERSION="${PROJECT_VERSION}" DFLOW_SANITIZE="${DFLOW_SANITIZE}")

add_executable(dflow cli/main.c)
target_link_libraries(dflow dflow_compiler)
set_target_properties(dflow PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
