# Copy this job into .gitlab-ci.yml, and set RBCC_SOURCE to the address of rbcc's repository.
# It needs no privileged runner.
release:
  image: debian:12
  variables:
    GIT_DEPTH: "0"
    RBCC_PREFIX: /usr/local
  script:
    - command -v git || { apt-get update && apt-get install -y git ca-certificates; }
    - source=$(mktemp -d) && git clone --depth 1 "$RBCC_SOURCE" "$source"
    - '"$source/packaging/ci/install" "$RBCC_PREFIX"'
    - rbpath run --pin all --artifact 'dist/*' --record release.json -- make dist
  artifacts:
    paths: [dist, release.json]
