models:
  - name: read_modes
    description: One row per read conversation and mode found in it, joined to its handoff.
    data_tests:
      - unique_key:
          name: read_modes_grain
          arguments: {columns: [conversation_id, mode]}
    columns:
      - name: conversation_id
        data_type: varchar
        description: The conversation.
      - name: mode
        data_type: varchar
        description: "{{ doc('mode') }}"
      - name: share_of_votes
        data_type: double
        description: The share of its reviewers who found the mode. Each sheet that read it counts equally.
      - name: share_of_handoff
        data_type: double
        description: 0 with no handoff. Modes that have a price per handoff split it equally; any other mode has 1.

unit_tests:
  - name: priced_modes_split_a_handoff_and_a_parent_is_not_counted_again
    model: read_modes
    given:
      - input: ref('int_labels')
        rows:
          - {arm: coding, conversation_id: a, modes: "[x, y, unpriced]", shares_of_coders: "[1, 1, 1]"}
          - {arm: coding, conversation_id: b, modes: "[x, whole]", shares_of_coders: "[1, 1]"}
      - input: ref('reads')
        rows:
          - {conversation_id: a, month: 2026-06-01, failed: 1, handed_off: true}
          - {conversation_id: b, month: 2026-06-01, failed: 0.5, handed_off: false}
      - input: ref('mode_months')
        rows:
          - {month: 2026-06-01, mode: x, kind: cost, per_handoff: 5, parent: whole}
          - {month: 2026-06-01, mode: y, kind: cost, per_handoff: 0}
    expect:
      rows:
        - {conversation_id: a, mode: x, share_of_handoff: 0.5}
        - {conversation_id: a, mode: y, share_of_handoff: 0.5}
        - {conversation_id: a, mode: unpriced, share_of_handoff: 1}
        - {conversation_id: b, mode: x, share_of_handoff: 0}
