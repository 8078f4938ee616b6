project(
  'beck',
  'cpp',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=2', 'werror=true'],
)

compiler = meson.get_compiler('cpp')
add_project_arguments(
  '-DBECK_VERSION="@0@"'.format(meson.project_version()),
  '-ffunction-sections',
  '-fdata-sections',
  '-fvisibility=hidden',
  '-Wnon-virtual-dtor',
  '-Wimplicit-fallthrough',
  # Messages are aggregates, and a designated initialiser names only the fields that differ.
  '-Wno-missing-field-initializers',
  # g++ 12 reports impossible overlaps and reads inside std::string and std::optional.
  compiler.get_supported_arguments('-Wno-restrict', '-Wno-maybe-uninitialized'),
  language: 'cpp',
)
add_project_link_arguments('-Wl,--gc-sections', language: 'cpp')
if get_option('fuzzing')
  add_project_arguments(
    '-fsanitize=fuzzer-no-link',
    '-fno-sanitize-recover=all',
    '-gline-tables-only',
    '-D_GLIBCXX_ASSERTIONS',
    language: 'cpp',
  )
endif

libraries = [
  dependency('threads'),
  dependency('fmt'),
  dependency('libuv'),
  dependency('libisal'),
  dependency('liblz4'),
  dependency('libzstd'),
  dependency('snappy'),
  dependency('zlib'),
  dependency('re2'),
  dependency('simdjson'),
  dependency('tomlplusplus'),
  dependency('libcrypto'),
  dependency('libssl'),
]

# Every .cpp file below these folders is built; `make` notices when the set changes.
sources = {}
foreach folder : ['src', 'cmd', 'tests/unit', 'tests/simulation', 'tests/fuzz', 'tests/interop/codec']
  found = run_command('sh', '-c', 'find "$0" -name "*.cpp" 2>/dev/null | sort', folder, check: true)
  sources += {folder: files(found.stdout().split())}
endforeach

precompiled = 'src/base/pch/precompiled.h'
core = declare_dependency(
  include_directories: 'src',
  dependencies: libraries,
  link_with: static_library(
    'beck',
    sources['src'],
    include_directories: 'src',
    dependencies: libraries,
    cpp_pch: precompiled,
  ),
)

if sources['cmd'].length() > 0
  executable('beck', sources['cmd'], dependencies: core, cpp_pch: precompiled, install: true)
endif

# Tests are compiled without optimisation, which they do not need, to keep the build short.
executable(
  'unit-tests',
  sources['tests/unit'],
  include_directories: 'tests/unit',
  dependencies: core,
  cpp_pch: precompiled,
  override_options: ['optimization=0'],
  build_by_default: false,
)

# Optimised, unlike the other tests, since it runs so many seeds.
executable(
  'quorum-simulation',
  sources['tests/simulation'],
  include_directories: 'tests/unit',
  dependencies: core,
  cpp_pch: precompiled,
  build_by_default: false,
)

if sources['tests/interop/codec'].length() > 0
  executable(
    'codec-mirror',
    sources['tests/interop/codec'],
    dependencies: core,
    override_options: ['optimization=0'],
    build_by_default: false,
  )
endif

# It links only in the build that `make fuzz` configures. Other builds list it for clang-tidy.
parsers = []
if get_option('fuzzing')
  script = 'find $(grep -v "^#" "$0") -name "*.cpp" | sort'
  parsers = run_command('sh', '-c', script, files('tests/fuzz/sources'), check: true).stdout().split()
endif
executable(
  'fuzzer',
  sources['tests/fuzz'],
  files(parsers),
  include_directories: ['src', 'tests/unit'],
  dependencies: libraries,
  # The coverage tables would otherwise keep unused functions, whose callees are not built.
  link_args: ['-fsanitize=fuzzer', '-Wl,-z,start-stop-gc'],
  cpp_pch: precompiled,
  build_by_default: false,
)
