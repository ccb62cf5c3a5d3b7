models:
  - name: int_conversation_facts
    description: One row per conversation, with its month, first intent, segments, surfaces and handoff.
    config: {tags: [traffic]}
  - name: int_period_facts
    description: >
      The same, for the conversations that were logged between the DuckDB variables facts_from and facts_to.
      Frames are joined to it, so that a new month does not group the whole history again.
  - name: int_traffic_cells
    description: >
      All traffic, counted. One row per day, intent, combination of segments, set of surfaces and handoff file.
    config: &counted
      # On Spark the rows go straight to the driver, so its executors need no place to write.
      materialized: "{{ 'view' if target.type == 'spark' else 'table' }}"
      tags: [traffic]
    columns:
      - {name: segments, description: "The declared segments as one text, which int_segment_values decodes."}
      - {name: surfaces, description: "The surfaces that flagged these conversations, separated by `;`. Null outside the pool."}
      - {name: handoff_file, description: The first file that holds their handoff. Null with no handoff.}
  - name: int_read_facts
    description: One row per labelled or drawn conversation that the logs hold.
    config: *counted
  - name: int_read_flags
    description: One row per labelled or drawn conversation, surface, verdict and score.
    config: *counted
  - name: int_cleared_cells
    description: >
      The conversations that a surface judged and did not flag. One row per month, segment, value, intent and surface.
      They are counted apart from int_traffic_cells, where judges that each see a sample would give each conversation
      a cell of its own.
    config: *counted
  - name: int_segment_values
    description: One row per `segments` text and declared segment, with its value.
  - name: int_segment_cells
    description: >
      The conversations that a surface flagged, and with a null surface all of them. One row per month, segment, value,
      intent and surface.
    config: {materialized: table}
  - name: int_segment_counts
    description: >
      One row per month, segment, value, intent and surface that judged any of them. A surface that let nothing pass
      in the month is taken to have judged every conversation.
  - name: int_handoff_files
    description: One row per handoff file, with the conversations that it is the first to name, logged or not.
    config: *counted

unit_tests:
  - name: a_repeated_id_is_one_conversation_at_its_earliest_time
    model: int_conversation_facts
    given:
      - input: ref('stg_conversations')
        rows:
          - {conversation_id: a, started_at: "2026-07-01 00:10:00", intent: later}
          - {conversation_id: a, started_at: "2026-06-02 10:00:00", intent: returns}
      - input: ref('stg_messages')
        rows:
          - {conversation_id: a, sent_at: "2026-06-01 09:00:00"}
      - input: ref('stg_flags')
        rows:
          - {conversation_id: a, surface: retry, flagged: true}
          - {conversation_id: a, surface: retry, flagged: true}
          - {conversation_id: a, surface: judge, flagged: false}
      - input: ref('stg_handoffs')
        rows:
          - {conversation_id: a, source_file: one.csv, handed_off: true}
          - {conversation_id: a, source_file: two.csv, handed_off: true}
    expect:
      rows:
        - {month: 2026-06-01, intent: returns, surfaces: retry, handoff_file: one.csv, started_on: 2026-06-01}

  - name: a_tickets_newest_version_counts_whichever_file_holds_it
    model: int_handoff_files
    given:
      - input: ref('stg_handoffs')
        rows:
          - {conversation_id: corrected, handed_off: true, arrived_in_run: 1, source_file: corrected.csv}
          - {conversation_id: corrected, handed_off: false, arrived_in_run: 2, source_file: later.csv}
          - {conversation_id: stale, handed_off: true, updated_at: 2026-06-02, arrived_in_run: 1, source_file: stale.csv}
          - {conversation_id: stale, handed_off: false, updated_at: 2026-06-01, arrived_in_run: 2, source_file: later.csv}
          - {conversation_id: two, ticket_id: a, handed_off: true, arrived_in_run: 1, source_file: two.csv}
          - {conversation_id: two, ticket_id: b, handed_off: false, arrived_in_run: 2, source_file: later.csv}
          - {conversation_id: float, ticket_id: '7.0', handed_off: true, arrived_in_run: 1, source_file: float.csv}
          - {conversation_id: float, ticket_id: '7', handed_off: false, arrived_in_run: 2, source_file: later.csv}
          - {conversation_id: wrong, ticket_id: c, handed_off: true, created_at: 2026-06-01, updated_at: 2026-06-01, source_file: wrong.csv}
          - {conversation_id: right, ticket_id: c, handed_off: true, created_at: 2026-06-01, updated_at: 2026-06-02, source_file: right.csv}
    expect:
      rows:
        - {handoff_file: right.csv, handoffs: 1}
        - {handoff_file: stale.csv, handoffs: 1}
        - {handoff_file: two.csv, handoffs: 1}
