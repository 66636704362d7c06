# The target heddle_lua: Lua 5.4, linked statically where a static library exists.
find_path(HEDDLE_LUA_INCLUDE_DIR lua.h PATH_SUFFIXES lua5.4 lua54 lua-5.4)
find_library(HEDDLE_LUA_LIBRARY NAMES liblua5.4.a liblua54.a lua5.4 lua54 liblua.a lua)
set(lua_cure "On Debian or Ubuntu, run:\n  sudo apt-get install liblua5.4-dev libpng-dev")
if(NOT HEDDLE_LUA_INCLUDE_DIR OR NOT HEDDLE_LUA_LIBRARY)
  message(FATAL_ERROR "Building Heddle needs Lua 5.4. ${lua_cure}")
endif()

file(STRINGS "${HEDDLE_LUA_INCLUDE_DIR}/lua.h" lua_version
  REGEX "^#define[ \t]+LUA_VERSION_NUM[ \t]+504")
if(NOT lua_version)
  set(lua_header "${HEDDLE_LUA_INCLUDE_DIR}/lua.h")
  # Forget both, so that the next configuration finds what has been installed since.
  unset(HEDDLE_LUA_INCLUDE_DIR CACHE)
  unset(HEDDLE_LUA_LIBRARY CACHE)
  message(FATAL_ERROR "${lua_header} is not Lua 5.4. Set HEDDLE_LUA_INCLUDE_DIR and "
    "HEDDLE_LUA_LIBRARY, or install it. ${lua_cure}")
endif()

add_library(heddle_lua INTERFACE)
target_include_directories(heddle_lua SYSTEM INTERFACE "${HEDDLE_LUA_INCLUDE_DIR}")

if(HEDDLE_LUA_LIBRARY MATCHES "\\.a$")
  # The sandbox never reaches the standard streams: see src/nodes/script/sandbox.c.
  heddle_private_archive(heddle_lua "${HEDDLE_LUA_LIBRARY}"
    stdin=sandbox_stdin stdout=sandbox_stdout stderr=sandbox_stderr)
else()
  target_link_libraries(heddle_lua INTERFACE "${HEDDLE_LUA_LIBRARY}")
endif()
