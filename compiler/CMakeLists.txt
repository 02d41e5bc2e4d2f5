file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(dflow_compiler STATIC ${sources})
target_link_libraries(dflow_compiler PUBLIC dflow_runtime)
