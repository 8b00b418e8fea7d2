name: Release
on:
  push:
    tags: ['v*']
permissions:
  contents: read
jobs:
  record:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: sudo apt-get update && sudo apt-get install -y musl-tools
      - uses: ./
        with:
          command: make -j4 static
          artifact: build/rbcc-*-linux-*.tar.gz
          tools: tools.tar.zst
      - uses: actions/upload-artifact@v4
        with:
          path: |
            build/rbcc-*-linux-*.tar.gz
            release.json
            tools.tar.zst
