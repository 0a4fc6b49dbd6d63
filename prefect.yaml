# A deployment for each flow. docs/scheduling.md has the commands, and how to add your own studies.
# A relative `study` is found from this folder, where `secondpass demo` makes the examples.
name: secondpass
prefect-version: 3.10.0

definitions:
  common: &common
    work_pool:
      name: secondpass
      # A worker imports Prefect before any flow, so its telemetry is switched off here too.
      job_variables:
        env:
          DO_NOT_TRACK: "1"
          PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
    # A second run waits here without taking up a worker. Across deployments, the study's lock holds.
    concurrency_limit:
      limit: 1
      collision_strategy: ENQUEUE
    parameters:
      study: secondpass-demo

deployments:
  - <<: *common
    name: after-session
    entrypoint: flows/study.py:after_session
    schedules:
      - cron: "*/10 * * * *"

  - <<: *common
    name: daily
    entrypoint: flows/study.py:daily
    parameters:
      study: secondpass-demo-window
    schedules:
      - cron: "0 7 * * *"
        timezone: UTC

  - <<: *common
    name: freeze
    entrypoint: flows/study.py:freeze

  - <<: *common
    name: ingest
    entrypoint: flows/study.py:ingest

  - <<: *common
    name: analyze
    entrypoint: flows/study.py:analyze

  - <<: *common
    name: split
    entrypoint: flows/study.py:split
    parameters:
      study: secondpass-demo
      anchors: rewrite/anchors.yaml

  - <<: *common
    name: validate
    entrypoint: flows/study.py:validate
