# The target heddle_lua: Lua 5.4, linked statically where a static library exists.
find_path(HEDDLE_LUA_INCLUDE_DIR lua.h PATH_SUFFIXES lua5.4 lua54 lua-5.4)
find_library(HEDDLE_LUA_LIBRARY NAMES liblua5.4.a liblua54.a liblua.a lua5.4 lua54 lua)
if(NOT HEDDLE_LUA_INCLUDE_DIR OR NOT HEDDLE_LUA_LIBRARY)
  message(FATAL_ERROR "Building Heddle needs Lua 5.4. On Debian or Ubuntu, run:\n"
    "  sudo apt-get install liblua5.4-dev libpng-dev")
endif()

add_library(heddle_lua INTERFACE)
target_include_directories(heddle_lua SYSTEM INTERFACE "${HEDDLE_LUA_INCLUDE_DIR}")
target_link_libraries(heddle_lua INTERFACE "${HEDDLE_LUA_LIBRARY}")
