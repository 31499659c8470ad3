name: sdm-evaluator-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - r-terra
  - r-proc
