regex_sources = files('regex.cpp')
regex_dependencies = []
