- id: sdp-scan
  name: sdp-scan
  description: Says which changed files are likely to need a bug fix, and why.
  entry: sdp-scan --hook
  language: python
  files: '' # a script can have any name, and a push is judged whatever its first ref holds
  always_run: true # a commit that only deletes a test has no file to hand over
  stages: [pre-commit, pre-push]
  require_serial: true
  verbose: true # or advice from a hook that passes would be hidden
  minimum_pre_commit_version: 3.2.0
