- id: sdp-scan
  name: sdp-scan
  description: Says which changed files are likely to need a bug fix, and why.
  entry: sdp-scan --hook
  language: python
  files: '(?i)\.(pyw?|[ch]|[ch](pp|xx|\+\+)|cc|hh|[it]pp|inl|cppm|ixx|java|[jt]sx?|[mc][jt]s|go|rs|csx?|kts?|rb|rake|php|phtml|swift|scala|sc|vue|svelte)$'
  stages: [pre-commit, pre-push]
  require_serial: true
  verbose: true # or advice from a hook that passes would be hidden
  minimum_pre_commit_version: 3.2.0
