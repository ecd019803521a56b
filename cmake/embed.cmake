# Run at each build: writes OUTPUT, with the version, the commit and the files of examples/ and bench/ for SOLVERS.
execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
  WORKING_DIRECTORY ${ROOT} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit OR NOT EXISTS ${ROOT}/.git)
  set(commit "unknown commit")
endif()

set(entries "")
foreach(solver ${SOLVERS})
  file(GLOB paths LIST_DIRECTORIES false RELATIVE ${ROOT} ${ROOT}/examples/${solver}/* ${ROOT}/bench/${solver}/*)
  foreach(path ${paths})
    file(READ ${ROOT}/${path} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND entries "        {\"${path}\", \"${bytes}\"sv},\n")
  endforeach()
endforeach()

file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include "run/build_info.hpp"

namespace flumen::run {

const char* const version = "@VERSION@";
const char* const commit = "@commit@";

const std::map<std::string, std::string_view>& embedded_files() {
    using namespace std::string_view_literals;
    static const std::map<std::string, std::string_view> files{
@entries@    };
    return files;
}

}  // namespace flumen::run
]])
