# Writes OUTPUT, a C file that defines `rule_at` from the names of the files in RULES.
file(GLOB paths RELATIVE ${RULES} ${RULES}/*.c)
foreach(path ${paths})
  string(REGEX REPLACE "\\.c$" "" name ${path})
  string(TOUPPER RULE_${name} rule)
  string(APPEND declarations "extern const Rule *const ${rule};\n")
  string(APPEND rows "    &${rule},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"compiler/review/catalog.h\"

${declarations}
static const Rule *const *const rules[] = {
${rows}};
_Static_assert(DF_COUNT(rules) <= 8 * sizeof(RuleSet), \"RuleSet is too narrow\");

const Rule *rule_at(size_t index) { return index < DF_COUNT(rules) ? *rules[index] : NULL; }
")
