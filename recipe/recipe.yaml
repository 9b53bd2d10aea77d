# The conda package: the three programs, the model and the client library. scripts/package builds it.
context:
  version: 0.1.0

package:
  name: bilayer
  version: ${{ version }}

source:
  path: ..

build:
  script:
    - cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DBILAYER_TESTS=OFF -DCMAKE_PREFIX_PATH="$PREFIX"
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build --prefix "$PREFIX" --strip

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
  # The versions in pixi.toml. Each library adds what it needs at run time.
  host:
    - cli11 2.7.2.*
    - gperftools 2.18.1.*
    - libabseil 20260526.0.*
    - libgrpc 1.83.1.*
    - libhwy 1.4.0.*
    - libprotobuf 7.35.1.*
    - libtorch 2.14.1.* cpu_*
    - nlohmann_json 3.12.0.*
    - openssl
    - prometheus-cpp 1.3.0.*
    - xxhash 0.8.3.*
    - zlib 1.3.2.*
  run:
    - gperftools
    - libtorch * cpu_*

tests:
  - files:
      source: [examples/]
    script:
      - bilayer --version | grep -F ${{ version }}
      - bilayer-train --version
      - bilayer predict examples/ | grep multi-pass

about:
  summary: Membrane protein types from PSSMs and sequences
  license: Apache-2.0
  license_file: LICENSE
