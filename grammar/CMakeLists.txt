find_program(BISON bison REQUIRED)
find_program(RE2C re2c REQUIRED)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_command(OUTPUT parser.c parser.h DEPENDS parser.y VERBATIM
  COMMAND ${BISON} -Wall -Wcounterexamples -Werror --header=parser.h -o parser.c ${here}/parser.y)
add_custom_command(OUTPUT lexer.c DEPENDS lexer.re VERBATIM
  COMMAND ${RE2C} -W -Werror --no-generation-date -o lexer.c ${here}/lexer.re)

# These objects become part of dflow_compiler, which includes "grammar/parser.h" from the build folder.
add_library(dflow_grammar OBJECT parser.c parser.h lexer.c)
target_include_directories(dflow_grammar PUBLIC ${PROJECT_BINARY_DIR} PRIVATE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/runtime/include)
