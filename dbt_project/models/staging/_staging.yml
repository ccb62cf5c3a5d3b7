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
  - name: recount
    schema: recount
    description: >
      What has to be counted since the last count. Each log has every row of the changed and the sampled conversations:
      with `sign` -1 as they were counted, and with `sign` 1 as they are now. A full count has only 1, and no cells.
    tables:
      - {name: traffic_cells, description: The rows of int_traffic_cells at the last count.}
      - {name: cleared_cells, description: The rows of int_cleared_cells at the last count.}
      - name: conversations
      - name: messages
      - name: flags
      - name: handoffs

models:
  - name: stg_conversations
    description: One row per log line. An id may repeat.
    config: {tags: [traffic]}
  - name: stg_messages
    description: One row per message, without its text, with the built-in surface that it tripped.
    config: {tags: [traffic]}
  - name: stg_flags
    description: One row per time that a surface judged, whether or not it fired. A conversation and surface may repeat.
    config: {tags: [traffic]}
  - name: stg_handoffs
    description: One row per version of a ticket, handed off or not. A conversation may repeat.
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
