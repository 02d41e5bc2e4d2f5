# dflow_add_pipeline(NAME FILE [OUTPUT path] [EXCLUDE_FROM_ALL] [OPTIONS option...])
#
# Adds the target NAME, which builds the pipeline FILE into a binary, and sets NAME_BINARY to that binary's path. It is
# bin/NAME in the current build folder, unless OUTPUT says otherwise. OPTIONS go to `dflow build`.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(dflow_add_pipeline name file)
  cmake_parse_arguments(PARSE_ARGV 2 pipeline EXCLUDE_FROM_ALL OUTPUT OPTIONS)
  if(DEFINED pipeline_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "dflow_add_pipeline(${name}): unexpected arguments: ${pipeline_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT DEFINED pipeline_OUTPUT)
    set(pipeline_OUTPUT bin/${name}) # Ninja cannot have a file and a target of one name.
  endif()
  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  cmake_path(ABSOLUTE_PATH pipeline_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE OUTPUT_VARIABLE binary)
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.dflow.d")
  add_custom_command(
    OUTPUT "${binary}"
    COMMAND dflow::dflow build "${file}" --output "${binary}" --depfile "${depfile}" ${pipeline_OPTIONS}
    DEPENDS dflow::dflow "${file}"
    DEPFILE "${depfile}"
    COMMENT "Building pipeline ${name}"
    VERBATIM)
  set(by_default ALL)
  if(pipeline_EXCLUDE_FROM_ALL)
    set(by_default "")
  endif()
  add_custom_target(${name} ${by_default} DEPENDS "${binary}")
  set(${name}_BINARY "${binary}" PARENT_SCOPE)
endfunction()

cmake_policy(POP)
