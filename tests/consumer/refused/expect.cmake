# Passes if building TARGET fails, in a few lines that match MESSAGE.
execute_process(COMMAND "${CMAKE_COMMAND}" --build . --target ${TARGET}
                RESULT_VARIABLE failed OUTPUT_VARIABLE said ERROR_VARIABLE said)
string(REGEX REPLACE "[^\n]" "" lines "${said}")
string(LENGTH "${lines}" count)
if(NOT failed OR count GREATER LINES OR NOT said MATCHES "${MESSAGE}")
  message(FATAL_ERROR "wanted an error of at most ${LINES} lines that match ${MESSAGE}:\n${said}")
endif()
