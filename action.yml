name: sdp-hook
description: Says which changed files are likely to need a bug fix, and why.
branding:
  icon: alert-triangle
  color: orange

inputs:
  fail-on:
    description: When to fail the job (never, high, elevated, or untested for a high file with added lines that no test ran). By default the settings decide, and without any it is never.
    default: ""
  untested-from:
    description: The level from which fail-on untested looks (high, elevated or low). By default the settings decide, and without any it is high.
    default: ""
  coverage:
    description: Coverage reports of the commit that is checked out, or patterns that match them, one a line. The word none leaves out those of the settings.
    default: ""
  paths:
    description: Files and folders to judge, one a line, from the repository's root. By default, all.
    default: ""
  model:
    description: A folder with a model from sdp-train fit.
    default: ""
  comment:
    description: Comment on a pull request if a file reaches this level (never, high or elevated).
    default: high
  comment-key:
    description: A name that keeps this job's comment apart from other jobs'.
    default: ""
  probe:
    description: A shell command that runs the tests. Pieces of the change are taken out, and those that it does not notice are reported. Refused under pull_request_target and workflow_run.
    default: ""
  probe-budget:
    description: The seconds that probing may take. By default, 300.
    default: ""
  token:
    description: Fetches history and writes the comment.
    default: ${{ github.token }}
  sarif-file:
    description: Also write SARIF to this file.
    default: ""
  working-directory:
    description: Where the repository is checked out, if actions/checkout was given a path.
    default: ""
  python:
    description: The name or path of a Python, 3.11 or later, to use in place of one from actions/setup-python.
    default: ""

outputs:
  review:
    description: How closely to read the whole change (skim, normal or careful).
    value: ${{ steps.judge.outputs.review }}
  risk:
    description: The chance, from 0 to 1, that the whole change needs a bug fix.
    value: ${{ steps.judge.outputs.risk }}
  level:
    description: The highest level of any changed file (low, elevated or high).
    value: ${{ steps.judge.outputs.level }}
  risky-files:
    description: How many changed files are elevated or high, or revert a fix.
    value: ${{ steps.judge.outputs.risky-files }}
  tests:
    description: The test files to run first for this change, one a line, from the repository's root.
    value: ${{ steps.judge.outputs.tests }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.judge.outputs.report }}
  pull-request:
    description: The number of the pull request that was judged, if any.
    value: ${{ steps.judge.outputs.pull-request }}

# Python always runs with -I, so that nothing is imported from the checkout or from PYTHONPATH.
# With update-environment off, each step has to tell the Python from setup-python where its shared library is.
runs:
  using: composite
  steps:
    - id: python
      if: inputs.python == ''
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.13"
        update-environment: false

    - id: environment
      name: Name the environment
      shell: bash
      env:
        SDP_SET_UP: ${{ steps.python.outputs.python-path }}
        SDP_PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
      run: |
        [ -z "$SDP_SET_UP" ] || export LD_LIBRARY_PATH="${SDP_SET_UP%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$SDP_PYTHON" -I "$GITHUB_ACTION_PATH/sdp_hook/apps/github/install.py" locate >> "$GITHUB_OUTPUT"

    - id: cache
      if: steps.environment.outputs.ready != 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.environment.outputs.folder }}
        key: ${{ steps.environment.outputs.key }}

    - name: Install sdp-hook
      shell: bash
      env:
        SDP_SET_UP: ${{ steps.python.outputs.python-path }}
        SDP_PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
      run: |
        [ -z "$SDP_SET_UP" ] || export LD_LIBRARY_PATH="${SDP_SET_UP%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$SDP_PYTHON" -I "$GITHUB_ACTION_PATH/sdp_hook/apps/github/install.py" install

    # Saved now, because a job that the gate fails saves nothing at its end. Two events may only read the cache.
    - if: >-
        steps.environment.outputs.ready != 'true' && steps.cache.outputs.cache-hit != 'true'
        && github.event_name != 'workflow_run' && github.event_name != 'pull_request_target'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.environment.outputs.folder }}
        key: ${{ steps.environment.outputs.key }}

    - id: judge
      name: Judge the change
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        SDP_SET_UP: ${{ steps.python.outputs.python-path }}
        SDP_OWN_PYTHON: ${{ steps.environment.outputs.python }}
        SDP_FAIL_ON: ${{ inputs.fail-on }}
        SDP_UNTESTED_FROM: ${{ inputs.untested-from }}
        SDP_COVERAGE: ${{ inputs.coverage }}
        SDP_PATHS: ${{ inputs.paths }}
        SDP_MODEL: ${{ inputs.model }}
        SDP_COMMENT: ${{ inputs.comment }}
        SDP_COMMENT_KEY: ${{ inputs.comment-key }}
        SDP_PROBE: ${{ inputs.probe }}
        SDP_PROBE_BUDGET: ${{ inputs.probe-budget }}
        SDP_SARIF_FILE: ${{ inputs.sarif-file }}
        SDP_WORKING_DIRECTORY: ${{ inputs.working-directory }}
      run: |
        [ -z "$SDP_SET_UP" ] || export LD_LIBRARY_PATH="${SDP_SET_UP%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$SDP_OWN_PYTHON" -I -m sdp_hook.apps.github --fail-on="$SDP_FAIL_ON" --paths="$SDP_PATHS" \
          --model="$SDP_MODEL" --comment="$SDP_COMMENT" --comment-key="$SDP_COMMENT_KEY" \
          --coverage="$SDP_COVERAGE" --untested-from="$SDP_UNTESTED_FROM" \
          --probe="$SDP_PROBE" --probe-budget="$SDP_PROBE_BUDGET" \
          --sarif-file="$SDP_SARIF_FILE" --working-directory="$SDP_WORKING_DIRECTORY"
