# Script mode: writes OUTPUT, a C string named NAME that is a hash of the FILES.
set(hashes "")
foreach(path IN LISTS FILES)
  file(SHA256 "${path}" hash)
  get_filename_component(name "${path}" NAME)
  string(APPEND hashes "${name} ${hash}\n")
endforeach()
string(SHA256 whole "${hashes}")
file(WRITE "${OUTPUT}" "const char ${NAME}[] = \"${whole}\";\n")
