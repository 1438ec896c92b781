execute_process(COMMAND "${CMAKE_COMMAND}" --build . --target wrong_weight
                RESULT_VARIABLE failed OUTPUT_VARIABLE said ERROR_VARIABLE said)
string(REGEX REPLACE "[^\n]" "" lines "${said}")
string(LENGTH "${lines}" count)
if(NOT failed OR count GREATER 40 OR NOT said MATCHES "WeightFunction.*derivative")
  message(FATAL_ERROR "wanted at most 40 lines that name the concept and the member:\n${said}")
endif()
