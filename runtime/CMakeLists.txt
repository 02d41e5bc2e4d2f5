find_package(Threads REQUIRED)

# Static, so that a job runs on a machine that has none of them.
set(archives "")
foreach(name z deflate zstd unistring nettle)
  find_library(DFLOW_ARCHIVE_${name} lib${name}.a REQUIRED)
  list(APPEND archives ${DFLOW_ARCHIVE_${name}})
endforeach()

# Only their headers: a job loads these libraries when it first meets S3, a schema registry, Kafka, a database or --http.
find_path(DFLOW_CURL_HEADERS curl/curl.h REQUIRED)
find_path(DFLOW_MARIADB_HEADERS mariadb_rpl.h PATH_SUFFIXES mariadb mysql REQUIRED)
find_path(DFLOW_MICROHTTPD_HEADERS microhttpd.h REQUIRED)
find_path(DFLOW_RDKAFKA_HEADERS librdkafka/rdkafka.h REQUIRED)
find_path(DFLOW_LIBPQ_HEADERS libpq-fe.h PATH_SUFFIXES postgresql REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/hosts/flink/jar/")
add_library(dflow_runtime STATIC ${sources})
target_include_directories(dflow_runtime PUBLIC include ${PROJECT_SOURCE_DIR})
target_include_directories(dflow_runtime SYSTEM PRIVATE ${DFLOW_CURL_HEADERS} ${DFLOW_RDKAFKA_HEADERS} ${DFLOW_LIBPQ_HEADERS})
target_include_directories(dflow_runtime SYSTEM PRIVATE ${DFLOW_MARIADB_HEADERS} ${DFLOW_MICROHTTPD_HEADERS})
file(GLOB page CONFIGURE_DEPENDS monitor/page/*)
set_source_files_properties(monitor/assets.c PROPERTIES OBJECT_DEPENDS "${page}"
                            COMPILE_DEFINITIONS PAGE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/monitor/page/")
# A job for Flink is a shared library. Hidden names keep that from costing a native job anything.
target_compile_options(dflow_runtime PRIVATE -ffunction-sections -fdata-sections -fPIC -fvisibility=hidden)
set_source_files_properties(launch/help.c PROPERTIES COMPILE_DEFINITIONS DFLOW_VERSION="${PROJECT_VERSION}")
target_link_libraries(dflow_runtime PUBLIC ${archives} Threads::Threads ${CMAKE_DL_LIBS} m)

# What `dflow build` needs, placed beside bin/ as it is when installed: every archive in lib/dflow/, and the headers.
set(kit ${PROJECT_BINARY_DIR}/lib/dflow)
set_target_properties(dflow_runtime PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${kit})
foreach(archive ${archives})
  cmake_path(GET archive FILENAME name)
  configure_file(${archive} ${kit}/${name} COPYONLY)
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include/dflow ${PROJECT_BINARY_DIR}/include/dflow SYMBOLIC)

# What needs Java is compiled only when a job is built for Flink. Where there is a JDK, the linter can read it too.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/dflow)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/hosts/flink/jar ${PROJECT_BINARY_DIR}/share/dflow/flink SYMBOLIC)
file(GLOB jdk_headers /usr/lib/jvm/*/include)
find_path(DFLOW_JNI_HEADERS jni.h HINTS ${jdk_headers})
if(DFLOW_JNI_HEADERS)
  add_library(dflow_jni OBJECT EXCLUDE_FROM_ALL hosts/flink/jar/jni.c)
  target_include_directories(dflow_jni PRIVATE include)
  target_include_directories(dflow_jni SYSTEM PRIVATE ${DFLOW_JNI_HEADERS} ${DFLOW_JNI_HEADERS}/linux)
endif()
