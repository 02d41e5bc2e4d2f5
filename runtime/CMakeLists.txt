find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(dflow_runtime STATIC ${sources})
target_include_directories(dflow_runtime PUBLIC include ${PROJECT_SOURCE_DIR})
target_link_libraries(dflow_runtime PUBLIC Threads::Threads ZLIB::ZLIB ${ZSTD_LIBRARY} ${UTF8PROC_LIBRARY} m)
