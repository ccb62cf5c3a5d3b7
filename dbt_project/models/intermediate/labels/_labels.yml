models:
  - name: int_sampled_ids
    description: One row per conversation that a sheet or a draw names.
  - name: int_mode_names
    description: One row per name or alias of a declared mode.
  - name: int_votes
    description: >
      One row per arm, conversation and reviewer: their newest verdict, with aliases resolved.
      Unread rows are gone, and a row with a mode is a failure.
  - name: int_labels
    description: >
      One row per arm and conversation. The majority decides and a tie is a failure.
      A mode stands when half of those who named any mode named it, or when no mode has more backers.
    config: {materialized: table}

unit_tests:
  - name: a_reviewer_has_one_vote_the_newest
    model: int_votes
    given:
      - input: ref('stg_audit')
        format: sql
        rows: |
          select *, null::timestamp as source_modified_at from (values
            ('a', 'fail', ['old_name'], 'r1', timestamp '2026-07-01', 'x.csv', 2),
            ('a', 'pass', [], 'R1', timestamp '2026-07-02', 'x.csv', 3),
            ('b', 'pass', ['old_name'], 'r1', null, 'x.csv', 4),
            ('c', null, [], 'r1', null, 'x.csv', 5)
          ) t(conversation_id, verdict, modes, reviewer, labelled_at, source_file, source_row)
      - input: ref('stg_coding')
        format: sql
        rows: |
          select 'z' as conversation_id, null as verdict, []::varchar[] as modes, null as reviewer,
            null as labelled_at, null as source_file, null as source_row, null as source_modified_at
      - input: ref('int_mode_names')
        rows:
          - {mode: new_name, written_as: old_name}
    expect:
      rows:
        - {conversation_id: a, failed: false, modes: "[]", mode_on_pass: false}
        - {conversation_id: b, failed: true, modes: "[new_name]", mode_on_pass: true}

  - name: the_majority_decides_and_a_tie_is_a_failure
    model: int_labels
    given:
      - input: ref('int_votes')
        rows:
          - {arm: audit, conversation_id: tie, failed: true, modes: "[x]"}
          - {arm: audit, conversation_id: tie, failed: false, modes: "[]"}
          - {arm: audit, conversation_id: outvoted, failed: true, modes: "[x]"}
          - {arm: audit, conversation_id: outvoted, failed: false, modes: "[]"}
          - {arm: audit, conversation_id: outvoted, failed: false, modes: "[]"}
          - {arm: audit, conversation_id: agreed, failed: true, modes: "[x]"}
          - {arm: audit, conversation_id: agreed, failed: true, modes: "[]"}
    expect:
      rows:
        - {conversation_id: tie, failed: true, disputed: true, modes: "[x]"}
        - {conversation_id: outvoted, failed: false, disputed: true, modes: "[]"}
        - {conversation_id: agreed, failed: true, disputed: false, modes: "[x]"}
