sources:
  - name: raw
    schema: raw
    description: Views over the landed inputs, typed and checked against their schemas. Times are UTC.
    tables:
      - name: conversations
      - name: messages
      - name: flags
      - name: handoffs
      - name: audit
      - name: coding
      - name: modes
      - name: costs
      - name: adjustments
      - name: draws

models:
  - name: stg_conversations
    description: One row per log line. An id may repeat.
    config: {tags: [traffic]}
  - name: stg_messages
    description: One row per message, without its text, with the built-in surface that it tripped.
    config: {tags: [traffic]}
  - name: stg_flags
    description: One row per nomination. A conversation and surface may repeat.
    config: {tags: [traffic]}
  - name: stg_handoffs
    description: One row per ticket. A conversation may repeat.
    config: {tags: [traffic]}
  - name: stg_audit
    description: One row per audit sheet row, read or not.
  - name: stg_coding
    description: One row per coding sheet row, read or not.
  - name: stg_modes
    description: One row per declared mode.
  - name: stg_costs
    description: One row per mode and first day in force. A price with no range is its own low and high end.
  - name: stg_adjustments
    description: One row per single loss.
  - name: stg_draws
    description: One row per arm and conversation that `failcost draw` chose.
