lathe_library(tuning
  SOURCES
    expression.cpp expression_lexer.cpp expression_parser.cpp functions.cpp operators.cpp value.cpp
    restrictions.cpp sieve.cpp space.cpp space_part.cpp
    classic_strategies.cpp importance.cpp measuring.cpp model_search.cpp search.cpp surrogate.cpp
  PUBLIC lathe-base
  PRIVATE Eigen3::Eigen)
