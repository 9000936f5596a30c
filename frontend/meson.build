frontend_library = static_library(
  'frontend',
  files(
    'arithmetic.cpp',
    'bashisms.cpp',
    'braces.cpp',
    'compound_parser.cpp',
    'condition_parser.cpp',
    'excerpt.cpp',
    'facts.cpp',
    'parameter_parser.cpp',
    'parser.cpp',
    'printer.cpp',
    'redirect_parser.cpp',
    'scanner.cpp',
    'survey.cpp',
    'survey_numbers.cpp',
    'survey_variables.cpp',
    'survey_words.cpp',
    'word_parser.cpp',
  ),
  dependencies: [runtime],
)
frontend = declare_dependency(link_with: frontend_library, dependencies: [runtime])
