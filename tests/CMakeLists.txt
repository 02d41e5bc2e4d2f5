find_library(CMOCKA_LIBRARY cmocka REQUIRED)

# Under TSan, only what starts threads is worth its time.
set(prefix "")
set(wanted ".")
if(DFLOW_SANITIZE STREQUAL "thread")
  set(prefix "tsan/")
  set(wanted "^(unit/engine|language/(streams|testing)|cli/(jobs|windows|live|follow|pacing|recovery)|services/|monitor/|model|recovery/)")
elseif(DFLOW_SANITIZE)
  set(prefix "asan/")
endif()

function(dflow_test name folder)
  if(name MATCHES "${wanted}")
    add_test(NAME ${prefix}${name} COMMAND ${ARGN} WORKING_DIRECTORY ${folder})
    set_tests_properties(${prefix}${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "DFLOW=${PROJECT_BINARY_DIR}/bin/dflow")
  endif()
endfunction()

# unit/AREA/NAME_test.c is one CMocka program. Other C files in AREA are linked into each of its programs.
file(GLOB units CONFIGURE_DEPENDS unit/*/*_test.c)
foreach(unit ${units})
  cmake_path(GET unit STEM name)
  cmake_path(GET unit PARENT_PATH folder)
  cmake_path(GET folder FILENAME area)
  file(GLOB support CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER support EXCLUDE REGEX "_test\\.c$")
  if("unit/${area}/${name}" MATCHES "${wanted}")
    add_executable(${area}_${name} ${unit} ${support})
    target_link_libraries(${area}_${name} dflow_compiler ${CMOCKA_LIBRARY})
    dflow_test(unit/${area}/${name} ${folder} ${area}_${name})
  endif()
endforeach()

# One test for each path: harness/SCRIPT dflow PATH [FLAG...]. Files in a lib/ folder are only imported.
function(dflow_file_tests paths script)
  list(FILTER paths EXCLUDE REGEX "/lib/")
  foreach(path ${paths})
    string(REGEX REPLACE "^tests/|\\.dflow$" "" name ${path})
    dflow_test(${name} ${root} ${Python3_EXECUTABLE} -B tests/harness/${script} $<TARGET_FILE:dflow> ${path} ${ARGN})
  endforeach()
endfunction()

set(root ${PROJECT_SOURCE_DIR})
file(GLOB_RECURSE cases CONFIGURE_DEPENDS RELATIVE ${root} language/*.dflow)
file(GLOB_RECURSE examples CONFIGURE_DEPENDS RELATIVE ${root} ${root}/examples/*.dflow)
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*.md ${root}/docs/*.md)
dflow_file_tests("${cases}" case.py)
if(NOT DFLOW_SANITIZE)
  dflow_file_tests("${examples}" case.py --example)
  list(REMOVE_ITEM pages CONTRIBUTING.md)
  dflow_file_tests("${pages}" document.py)
  dflow_test(CONTRIBUTING.md ${root} ${Python3_EXECUTABLE} -B tests/harness/contributing.py $<TARGET_FILE:dflow>
             ${CMAKE_COMMAND} ${CMAKE_C_COMPILER} $<TARGET_FILE:dflow_compiler> ${DFLOW_ARCHIVE_utf8proc})
endif()

# cli/test_NAME.py uses the commands as a person does.
file(GLOB suites CONFIGURE_DEPENDS cli/test_*.py)
foreach(suite ${suites})
  cmake_path(GET suite STEM module)
  string(REGEX REPLACE "^test_" "cli/" name ${module})
  dflow_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/cli ${Python3_EXECUTABLE} -B -m unittest ${module})
endforeach()

# editors/test_NAME.py installs an editor's own programs, and runs them.
if(NOT DFLOW_SANITIZE)
  foreach(name grammar neovim)
    dflow_test(editors/${name} ${root}/tests/editors ${CMAKE_COMMAND} -E env PYTHONPATH=../cli ${Python3_EXECUTABLE} -B
               -m unittest test_${name})
    set_tests_properties(editors/${name} PROPERTIES LABELS services RESOURCE_LOCK editors)
  endforeach()
endif()

# storage/test_NAME.py calls a storage through storage_shell. services/SERVICE/test_NAME.py needs that server to be up.
add_executable(storage_shell storage/storage_shell.c)
target_link_libraries(storage_shell dflow_runtime)
set_target_properties(storage_shell PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
# formats/test_NAME.py checks a format against its makers' library, and calls its messages through message_shell.
add_executable(message_shell formats/message_shell.c unit/formats/harness.c)
target_link_libraries(message_shell dflow_runtime ${CMOCKA_LIBRARY})
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} storage/test_*.py formats/test_*.py
     monitor/test_*.py services/*/test_*.py)
# A JVM cannot load a sanitized library, and TSan cannot follow the C11 threads that librdkafka starts. Trials with
# kills, and frozen checkpoints, are too slow to repeat.
if(DFLOW_SANITIZE)
  list(FILTER suites EXCLUDE REGEX "^services/(flink/|.*kills|.*frozen|kafka/test_(exactly_once|example|failures|formats))")
  list(FILTER suites EXCLUDE REGEX "^services/(postgres|clickhouse)/test_(sink_recovery|kafka)")
  list(FILTER suites EXCLUDE REGEX "^services/mysql/test_(postgres|clickhouse)")
  list(FILTER suites EXCLUDE REGEX "^monitor/test_(page|log|terminal)")
endif()
if(DFLOW_SANITIZE STREQUAL "thread")
  list(FILTER suites EXCLUDE REGEX "^services/(kafka/|postgres/|mysql/|clickhouse/)")
endif()
foreach(suite ${suites})
  cmake_path(GET suite STEM module)
  cmake_path(GET suite PARENT_PATH folder)
  string(REGEX REPLACE "^test_" "${folder}/" name ${module})
  set(sample "")
  if(DFLOW_SANITIZE AND name MATCHES "^services/(postgres|mysql)/source$")
    set(sample -k types -k order)
  endif()
  dflow_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${CMAKE_COMMAND} -E env
             PYTHONPATH=${root}/tests/cli:${root}/tests/storage:${root}/tests/formats:${root}/tests/databases:${root}/tests/monitor
             ${Python3_EXECUTABLE} -B -m unittest ${module} ${sample})
  # A suite may crash its server, so it has it to itself. flink/test_kafka.py takes both.
  if(name MATCHES "^services/" AND name MATCHES "${wanted}")
    string(REGEX MATCHALL "[^/]+$" own ${name})
    cmake_path(GET folder FILENAME servers)
    if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/services/${own})
      list(APPEND servers ${own})
    endif()
    set_tests_properties(${prefix}${name} PROPERTIES LABELS services RESOURCE_LOCK "${servers}")
  endif()
endforeach()

# Once is enough for the fuzzers' seeds, and under ASan it tells most. Elsewhere the targets are only for the linter.
if(DFLOW_SANITIZE MATCHES "address")
  add_subdirectory(fuzz)
  dflow_test(fuzz/replay ${root}/tests/fuzz ${Python3_EXECUTABLE} -B replay.py ${CMAKE_CURRENT_BINARY_DIR}/fuzz)
else()
  add_subdirectory(fuzz EXCLUDE_FROM_ALL)
endif()

# install/test_NAME.py uses what this build installs.
file(GLOB suites CONFIGURE_DEPENDS install/test_*.py)
if(NOT DFLOW_SANITIZE)
  foreach(suite ${suites})
    cmake_path(GET suite STEM module)
    string(REGEX REPLACE "^test_" "install/" name ${module})
    dflow_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/install ${CMAKE_COMMAND} -E env PYTHONPATH=../cli
               ${Python3_EXECUTABLE} -B -m unittest -v ${module})
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
  endforeach()
endif()

# A job may include any of the runtime's headers with any other, so no two may use one name.
file(GLOB headers CONFIGURE_DEPENDS ${root}/runtime/include/dflow/*.h)
list(TRANSFORM headers PREPEND "-include")
if(NOT DFLOW_SANITIZE)
  dflow_test(headers ${root} ${CMAKE_C_COMPILER} -std=gnu11 -Wall -Wextra -Werror -fsyntax-only -Iruntime/include
             ${headers} -x c /dev/null)
endif()

# A few random programs. generated/agreement.py takes --programs for more.
add_executable(fold_constants generated/fold_constants.c)
target_link_libraries(fold_constants dflow_compiler)
dflow_test(generated/agreement ${root} ${Python3_EXECUTABLE} -B tests/generated/agreement.py $<TARGET_FILE:dflow>
           $<TARGET_FILE:fold_constants>)

# A few random pipelines, which between them have every operator; fewer under the slow sanitizers.
# model/check.py takes --pipelines for more.
set(seeds 4 5 49 164 349)
if(DFLOW_SANITIZE STREQUAL "thread")
  set(seeds 49)
elseif(DFLOW_SANITIZE)
  set(seeds 4 49 164)
endif()
foreach(seed ${seeds})
  dflow_test(model/seed${seed} ${root} ${Python3_EXECUTABLE} -B tests/model/check.py $<TARGET_FILE:dflow>
             --first ${seed} --pipelines 1 --launches 1)
endforeach()

# A sample of the simulator's pipelines and seeds, and a few kills of a real job.
foreach(pipeline diamond empty_chunks late_after_idle lookup_both_sides quoted_breaks split_ahead 3 4 5 49)
  dflow_test(simulator/${pipeline} ${root} ${Python3_EXECUTABLE} -B tests/simulator/simulate.py $<TARGET_FILE:dflow>
             ${pipeline} --seeds 15)
endforeach()
# A stop just after an unaligned restore leaves the instances of a stage at different watermarks.
dflow_test(simulator/uneven_watermarks ${root} ${Python3_EXECUTABLE} -B tests/simulator/simulate.py $<TARGET_FILE:dflow>
           66 --first 66042 --seeds 1)
dflow_test(recovery/kills ${root} ${Python3_EXECUTABLE} -B tests/recovery/kills.py $<TARGET_FILE:dflow> --kills 8)
# A sample of failed calls. A sanitizer has an allocator of its own, and looks for leaks on the ways out.
set(faults ${Python3_EXECUTABLE} -B tests/recovery/faults.py $<TARGET_FILE:dflow> --durations once)
if(NOT DFLOW_SANITIZE)
  dflow_test(recovery/faults ${root} ${faults} --settings restore --first 2 --growth 1)
  dflow_test(recovery/faults_in_rocksdb ${root} ${faults} --settings rocksdb-restore --kinds allocation sync thread
             --first 5 --growth 3)
elseif(NOT DFLOW_SANITIZE STREQUAL "thread")
  dflow_test(recovery/faults ${root} ${faults} --settings restore --kinds write sync open --first 3 --growth 1)
endif()

# The SQL engines, which engines/session.py installs. Spark is slow, so it gets only the cases that were written for it.
function(dflow_engine_test name)
  dflow_test(engines/${name} ${root}/tests/engines ${CMAKE_COMMAND} -E env PYTHONPATH=../cli ${Python3_EXECUTABLE} -B ${ARGN})
  if("engines/${name}" MATCHES "${wanted}")
    set_tests_properties(${prefix}engines/${name} PROPERTIES LABELS services)
  endif()
endfunction()

set(dflow $<TARGET_FILE:dflow>)
dflow_engine_test(duckdb_cases session.py duckdb ../harness/case.py ${dflow} --engine duckdb ../language)
dflow_engine_test(duckdb_commands -m unittest test_duckdb)
if(NOT DFLOW_SANITIZE)
  dflow_engine_test(duckdb_pipelines session.py duckdb pipelines.py ${dflow} duckdb)
  # A second `ordered()` of a join's rows must go by their new values.
  dflow_engine_test(duckdb_reordered session.py duckdb pipelines.py ${dflow} duckdb --first 448 --pipelines 1)
  dflow_engine_test(duckdb_expressions session.py duckdb expressions.py ${dflow} duckdb)
  dflow_engine_test(spark_cases session.py spark ../harness/case.py ${dflow} --engine spark ../language/engines)
  dflow_engine_test(spark_commands -m unittest test_spark)
  dflow_engine_test(benchmarks -m unittest test_benchmarks)
endif()
