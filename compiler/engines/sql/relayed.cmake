# Writes OUTPUT, a C file that defines RELAYED from the .dflow files in STDLIB.
set(type_of_source df_source_connector)
set(type_of_sink df_sink_connector)
set(type_of_format df_format)
file(GLOB files ${STDLIB}/*.dflow)
foreach(file IN LISTS files)
  file(READ ${file} text)
  string(REGEX REPLACE "[][;]" " " text "${text}") # These would split or join CMake's lists.
  string(REGEX MATCHALL "\n@intrinsic\\([^@]*relayed: true[^@]*\nextern fn" attributes "${text}")
  foreach(attribute IN LISTS attributes)
    string(REGEX MATCH "\"([a-z]+)\".*symbol: \"([a-z0-9_]+)\"" _ "${attribute}")
    string(APPEND declarations "extern const ${type_of_${CMAKE_MATCH_1}} ${CMAKE_MATCH_2};\n")
    string(APPEND rows "    {\"${CMAKE_MATCH_2}\", &${CMAKE_MATCH_2}},\n")
  endforeach()
endforeach()
file(WRITE ${OUTPUT} "#include \"compiler/engines/sql/relayed.h\"\n\n#include <dflow/job.h>\n\n${declarations}\n"
                     "const Relayed RELAYED[] = {\n${rows}};\n")
