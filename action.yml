name: rbcc
description: Records a release that others can rebuild bit for bit, or verifies one.
inputs:
  mode:
    description: Either record or verify.
    default: record
  command:
    description: The shell command that builds the release.
    required: true
  artifact:
    description: A glob for the files that are shipped, unless .rbcc.conf names them.
    default: ''
  record:
    description: The record to write or to check against.
    default: release.json
  tools:
    description: The archive of the tools, to write or to read. Leave it empty for none.
    default: ''
runs:
  using: composite
  steps:
    - name: Install rbcc
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci/install"'
    - name: Build the release
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci/release"'
      env:
        MODE: ${{ inputs.mode }}
        COMMAND: ${{ inputs.command }}
        ARTIFACT: ${{ inputs.artifact }}
        RECORD: ${{ inputs.record }}
        TOOLS: ${{ inputs.tools }}
