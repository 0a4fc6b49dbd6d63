"""Everything that is decided before scoring: study.yaml, the seeded draws and the manifest.

| Module | Holds |
|---|---|
| `study_yaml` | `Protocol`, the whole of study.yaml |
| `rubric`, `machines`, `window`, `inputs` | its sections |
| `scale` | the scores that a category allows |
| `designs` | everything in which retest, raters and window studies differ |
| `settings` | the base of all sections, and the reading of YAML and options into them |
| `draws`, `manifest` | the hash-ranked draws, and manifest.json, which freezes them |
| `blind_ids` | the ids that stand in for items on scoring pages |
| `starters/` | the text of a new study.yaml |
"""
