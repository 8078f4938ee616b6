project(
  'beck',
  'cpp',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0',
  default_options: [
    'cpp_std=c++20',
    'optimization=2',
    'debug=false',
    'warning_level=2',
    'werror=true',
    'b_staticpic=false',
  ],
)

compiler = meson.get_compiler('cpp')
add_project_arguments(
  '-DBECK_VERSION="@0@"'.format(meson.project_version()),
  '-DZLIB_CONST',
  '-ffunction-sections',
  '-fdata-sections',
  '-fvisibility=hidden',
  '-Wnon-virtual-dtor',
  '-Wimplicit-fallthrough',
  # It takes each file of a unit for a header.
  compiler.get_supported_arguments('-Wno-subobject-linkage'),
  # g++ otherwise spends a tenth of its time collecting its own garbage.
  compiler.get_id() == 'gcc' ? ['--param=ggc-min-heapsize=400000'] : [],
  # Messages are aggregates, and a designated initialiser names only the fields that differ.
  '-Wno-missing-field-initializers',
  # g++ 12 reports impossible overlaps and reads inside std::string and std::optional.
  compiler.get_supported_arguments('-Wno-restrict', '-Wno-maybe-uninitialized'),
  language: 'cpp',
)
add_project_link_arguments(
  '-Wl,--gc-sections',
  compiler.get_supported_link_arguments('-Wl,-z,pack-relative-relocs'),
  language: 'cpp',
)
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
  # Linked statically, these cost nothing at a start.
  compiler.find_library('http_parser', static: true),
  compiler.find_library('csv', static: true),
  dependency('libpcre2-8', static: true),
]

# Every .cpp file below these folders is built; `make` notices when the set changes.
sources = {}
folders = ['src', 'cmd', 'tests/unit', 'tests/simulation', 'tests/fuzz', 'tests/interop/codec']
foreach folder : folders
  found = run_command('sh', '-c', 'find "$0" -name "*.cpp" 2>/dev/null | sort', folder, check: true)
  sources += {folder: found.stdout().split()}
endforeach

# A folder whose code handles every record or every request has a file named DATA_PATH, and is
# optimised for speed. The rest are optimised for size. That shrinks the executable, whose pages are
# most of an idle broker's memory.
fs = import('fs')
for_size = get_option('optimization') == '2' ? ['optimization=s'] : []

# Errors are results, and code that can unwind takes a sixth longer to compile. Only toml++ reports
# by exception, so the one file that calls it is compiled apart.
no_exceptions = '-fno-exceptions'
catches = 'src/config/toml.cpp'
main = 'cmd/main.cpp'

# Most of a compiler's work here is in headers and their templates, so the files of a layer are
# compiled together, this many at a time. Their private names must therefore differ throughout a
# namespace.
files_in_unit = 33
# The layers with fewer files than this share their units.
few_files = 10

groups = {}
foreach path : sources['src'] + sources['cmd']
  goal = fs.exists(fs.parent(path) / 'DATA_PATH') ? 'fast' : 'small'
  name = goal + '-' + path.split('/')[path.startswith('src/') ? 1 : 0]
  if path not in [catches, main]
    groups += {name: groups.get(name, []) + path}
  endif
endforeach

pools = {}
foreach name, paths : groups
  pool = paths.length() < few_files ? name.split('-')[0] + '-mixed' : name
  pools += {pool: pools.get(pool, []) + paths}
endforeach

units = {'fast': [], 'small': []}
foreach name, paths : pools
  count = (paths.length() + files_in_unit - 1) / files_in_unit
  foreach number : range(count)
    members = []
    foreach index : range(number * paths.length() / count, (number + 1) * paths.length() / count)
      members += paths[index]
    endforeach
    unit = configure_file(
      output: 'unit-@0@-@1@.cpp'.format(name, number),
      command: ['printf', '#include "%s"\n', members],
      capture: true,
    )
    goal = name.split('-')[0]
    units += {goal: units[goal] + unit}
  endforeach
endforeach

precompiled = 'src/pch/precompiled.h'
data_path = static_library(
  'data-path',
  units['fast'],
  include_directories: 'src',
  dependencies: libraries,
  cpp_args: no_exceptions,
  cpp_pch: precompiled,
)

catching = static_library(
  'catching',
  catches,
  include_directories: 'src',
  dependencies: libraries,
  override_options: for_size,
)

# All but main(), so that the headers are precompiled only once for each goal.
core = declare_dependency(
  include_directories: 'src',
  dependencies: libraries,
  link_with: static_library(
    'beck',
    units['small'],
    objects: [
      data_path.extract_all_objects(recursive: false),
      catching.extract_all_objects(recursive: false),
    ],
    include_directories: 'src',
    dependencies: libraries,
    cpp_args: no_exceptions,
    cpp_pch: precompiled,
    override_options: for_size,
  ),
)

executable(
  'beck',
  main,
  dependencies: core,
  cpp_args: no_exceptions,
  override_options: for_size,
  install: true,
)

# Tests are compiled without optimisation, which they do not need, to keep the build short.
executable(
  'unit-tests',
  sources['tests/unit'],
  include_directories: 'tests/unit',
  dependencies: core,
  # Protobuf's oracle. It is named rather than looked for, as `make` alone does not install it.
  link_args: '-lprotobuf',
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

# What the benchmark holds a broker's CPU time against. It has none of beck's code.
executable(
  'bench-floor',
  'tests/bench/floor/floor.cpp',
  dependencies: dependency('libisal'),
  build_by_default: false,
)

# Listed for clang-tidy. The fault tests compile it themselves, whichever beck they run.
shared_module('disk-journal', 'tests/fault/disk_journal.cpp', build_by_default: false)

# The interop tests hold these against Kafka's classes, and against Apache Avro's.
mirrors = {
  'codec-mirror': sources['tests/interop/codec'],
  'schema-mirror': 'tests/interop/schema_mirror/mirror.cpp',
}
foreach name, mirror_sources : mirrors
  executable(
    name,
    mirror_sources,
    dependencies: core,
    override_options: ['optimization=0'],
    build_by_default: false,
  )
endforeach

# It links only in the build that `make fuzz` configures. Other builds list it for clang-tidy.
parsers = []
if get_option('fuzzing')
  script = 'find $(grep -v "^#" "$0") -name "*.cpp" | sort'
  found = run_command('sh', '-c', script, files('tests/fuzz/sources'), check: true)
  parsers = found.stdout().split()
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
