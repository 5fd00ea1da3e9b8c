name: Countersign
description: Judges a pull request with `countersign prove`, and writes annotations and a summary. It needs no server.
branding: { icon: check-circle, color: green }

inputs:
  test:
    description: How to run the tests, one command a line. By default it is detected from the base's files.
  setup:
    description: How to install dependencies. By default it is detected from the base's files.
  options:
    description: Further options of `countersign prove`, one a line and without quotes, such as `--service postgres`.
  on-hold:
    description: What a held verdict does to the job, `fail` or `pass`.
    default: fail
  sarif:
    description: A file to write the evidence to, as SARIF 2.1.0.
  junit:
    description: A file to write the verdict, steps and failing tests to, as JUnit XML.
  token:
    description: Reads the repository, and in a merge queue the pull request. The tests never see it.
    default: ${{ github.token }}

outputs:
  outcome:
    description: One of `verified`, `held`, `rejected` and `inconclusive`.
    value: ${{ steps.prove.outputs.outcome }}
  disclosures:
    description: The codes that a held verdict is held for, separated by commas.
    value: ${{ steps.prove.outputs.disclosures }}

# No script holds an expression. Inputs arrive in variables, and titles and branch names only in the event's file.
runs:
  using: composite
  steps:
    - id: build
      name: Build Countersign
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action/build.sh"
    - id: sandbox
      name: Prepare the sandbox
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action/prepare-sandbox.sh"
    - id: prove
      name: Judge the pull request
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action/prove.sh"
      env:
        ACTION_NODE: ${{ steps.build.outputs.node }}
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_TEST: ${{ inputs.test }}
        INPUT_SETUP: ${{ inputs.setup }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_ON_HOLD: ${{ inputs.on-hold }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_JUNIT: ${{ inputs.junit }}
