# What is installed, and the packages that hold it. The layout is fixed, because dflow finds the rest from bin/.
set(root ${PROJECT_SOURCE_DIR})
set(here ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

install(TARGETS dflow EXPORT dflow DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/dflow DESTINATION lib)
install(DIRECTORY ${root}/runtime/include/dflow DESTINATION include)
install(DIRECTORY ${root}/runtime/hosts/flink/jar/ DESTINATION share/dflow/flink)
install(FILES ${root}/README.md ${root}/ARCHITECTURE.md ${root}/CONTRIBUTING.md DESTINATION share/doc/dflow)
install(DIRECTORY ${root}/docs ${root}/examples DESTINATION share/doc/dflow)
install(DIRECTORY ${root}/stdlib DESTINATION share/doc/dflow FILES_MATCHING PATTERN *.dflow)

# The man page and the completions are made from what `--help` prints.
file(GLOB generator CONFIGURE_DEPENDS manual/*)
set(generated dflow.1.gz dflow.bash dflow.zsh dflow.fish)
add_custom_command(
  OUTPUT ${generated}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/manual/generate.py $<TARGET_FILE:dflow> ${here}
  DEPENDS dflow ${generator}
  VERBATIM)
add_custom_target(installable ALL DEPENDS ${generated})
install(FILES ${here}/dflow.1.gz DESTINATION share/man/man1)
install(FILES ${here}/dflow.bash DESTINATION share/bash-completion/completions RENAME dflow)
install(FILES ${here}/dflow.zsh DESTINATION share/zsh/site-functions RENAME _dflow)
install(FILES ${here}/dflow.fish DESTINATION share/fish/vendor_completions.d)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(dflowConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(EXPORT dflow NAMESPACE dflow:: FILE dflowTargets.cmake DESTINATION lib/cmake/dflow)
install(FILES cmake/dflowConfig.cmake cmake/dflow_add_pipeline.cmake ${here}/dflowConfigVersion.cmake
        DESTINATION lib/cmake/dflow)

# The libraries that are linked in keep their makers' notices, where the system can say which those are.
get_cmake_property(archives CACHE_VARIABLES)
list(FILTER archives INCLUDE REGEX "^DFLOW_ARCHIVE_")
list(TRANSFORM archives REPLACE ".+" "@\\0@")
string(CONFIGURE "${archives}" archives)
execute_process(COMMAND dpkg-query --search ${archives} OUTPUT_VARIABLE owners ERROR_QUIET)
string(REGEX REPLACE ":[^\n]*\n" ";" owners "${owners}")
foreach(owner ${owners})
  install(FILES /usr/share/doc/${owner}/copyright DESTINATION share/doc/dflow/notices RENAME ${owner} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME dflow-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "compiler from stream pipelines to native binaries")
set(CPACK_PACKAGE_DESCRIPTION "dflow is a small typed language for stream pipelines, with event time,
windows, joins and exactly-once output. Its compiler turns one file into
one binary, which runs without dflow or a C compiler.")
set(DFLOW_PACKAGE_CONTACT "unspecified" CACHE STRING "The Maintainer of the .deb: Name <address>")
set(CPACK_PACKAGE_CONTACT ${DFLOW_PACKAGE_CONTACT})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian_layout.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | c-compiler, libc6-dev, binutils")
# A job loads each of these when it first needs it.
set(loaded tzdata libmicrohttpd12 libcurl4 ca-certificates librdkafka1 libpq5 libmariadb3
           "librocksdb7.8 | librocksdb8.9 | librocksdb9.10" libsnappy1v5 liblz4-1 libbz2-1.0 liblzma5)
list(JOIN loaded ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, cmake, default-jdk-headless")
include(CPack)
