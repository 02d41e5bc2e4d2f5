find_library(CMOCKA_LIBRARY cmocka REQUIRED)

# unit/AREA/NAME_test.c is one CMocka program. Other C files in AREA are linked into each of its programs.
file(GLOB units CONFIGURE_DEPENDS unit/*/*_test.c)
foreach(unit ${units})
  cmake_path(GET unit STEM name)
  cmake_path(GET unit PARENT_PATH folder)
  cmake_path(GET folder FILENAME area)
  file(GLOB support CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER support EXCLUDE REGEX "_test\\.c$")
  add_executable(${area}_${name} ${unit} ${support})
  target_link_libraries(${area}_${name} dflow_compiler ${CMOCKA_LIBRARY})
  add_test(NAME unit/${area}/${name} COMMAND ${area}_${name} WORKING_DIRECTORY ${folder})
endforeach()
