# The library's text is built into the compiler, so `dflow check` needs no files beside it.
file(GLOB library CONFIGURE_DEPENDS *.dflow)
add_custom_command(
  OUTPUT library_files.c
  COMMAND ${CMAKE_COMMAND} -DSTDLIB=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=library_files.c -P
          ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${library})

add_library(dflow_stdlib STATIC library_files.c)
target_include_directories(dflow_stdlib PRIVATE ${PROJECT_SOURCE_DIR})
