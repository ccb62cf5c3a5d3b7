models:
  - name: int_sampled_ids
    description: One row per conversation that a sheet or a draw names.
  - name: int_mode_names
    description: One row per name or alias of a declared mode.
  - name: int_sheet_rows
    description: >
      The sheets' rows, read or not, less those that were withdrawn or that a later download or correction overrules.
      Rows that each judge a part of a conversation are rolled up into one, which fails when any part does.
  - name: int_votes
    description: >
      One row per arm, conversation and reviewer: their newest verdict, with aliases resolved.
      Unread rows are gone, and a row with a mode is a failure.
  - name: int_labels
    description: >
      One row per arm and conversation. `failed` is the share of its reviewers who failed it, and each mode has its
      share of those who named any. A row by the reviewer `ruling` replaces the votes given before it.
    config: {materialized: table}
  - name: int_disputes
    description: One row per conversation on which two reviewers, or the two sheets, differ, and no ruling settles it.
  - name: int_second_reads
    description: >
      One row per vote on a conversation that has several. `is_own_reading` marks one vote for each person, since
      nobody can be said to agree with themselves.

unit_tests:
  - name: a_later_download_or_unsigned_correction_overrules
    model: int_sheet_rows
    given:
      - input: ref('stg_audit')
        rows:
          - {conversation_id: copy, verdict: fail, original_file: a.csv, arrived_in_run: 1, download_number: 0}
          - {conversation_id: copy, verdict: pass, original_file: a.csv, arrived_in_run: 1, download_number: 1}
          - {conversation_id: later, verdict: fail, original_file: a.csv, arrived_in_run: 1, download_number: 0}
          - {conversation_id: later, verdict: pass, original_file: b.csv, arrived_in_run: 2, download_number: 0}
          - {conversation_id: blank, verdict: fail, original_file: a.csv, arrived_in_run: 1, download_number: 0}
          - {conversation_id: blank, original_file: a.csv, arrived_in_run: 2, download_number: 1}
          - {conversation_id: both, verdict: fail, original_file: a.csv, arrived_in_run: 1, download_number: 0}
          - {conversation_id: both, verdict: pass, original_file: b.csv, arrived_in_run: 1, download_number: 0}
          - {conversation_id: signed, verdict: fail, reviewer: r1, original_file: a.csv, arrived_in_run: 1, download_number: 0}
          - {conversation_id: signed, verdict: pass, original_file: b.csv, arrived_in_run: 2, download_number: 0}
      - {input: "ref('stg_coding')", rows: []}
    expect:
      rows:
        - {conversation_id: copy, verdict: pass}
        - {conversation_id: later, verdict: pass}
        - {conversation_id: blank, verdict: fail}
        - {conversation_id: blank, verdict: null}
        - {conversation_id: both, verdict: fail}
        - {conversation_id: both, verdict: pass}
        - {conversation_id: signed, verdict: fail}
        - {conversation_id: signed, verdict: pass}

  - name: a_withdrawal_takes_back_its_reviewers_earlier_rows_in_its_file
    model: int_sheet_rows
    given:
      - input: ref('stg_audit')
        rows:
          - {conversation_id: a, reviewer: r1, verdict: fail, source_file: page, labelled_at: 2026-07-01}
          - {conversation_id: a, reviewer: r2, verdict: fail, source_file: page, labelled_at: 2026-07-01}
          - {conversation_id: a, reviewer: r1, verdict: fail, source_file: copy, labelled_at: 2026-07-01}
          - {conversation_id: a, reviewer: r1, verdict: fail, source_file: sheet, labelled_at: 2026-06-30}
          - {conversation_id: a, reviewer: r1, verdict: fail, source_file: page, labelled_at: 2026-07-02, part: (withdrawn)}
          - {conversation_id: a, reviewer: r1, verdict: pass, source_file: page, labelled_at: 2026-07-03}
      - {input: "ref('stg_coding')", rows: []}
    expect:
      rows:
        - {reviewer: r2, verdict: fail, source_file: page}
        - {reviewer: r1, verdict: fail, source_file: sheet}
        - {reviewer: r1, verdict: pass, source_file: page}

  - name: a_conversation_fails_when_the_newest_word_on_any_part_does
    model: int_sheet_rows
    given:
      - input: ref('stg_audit')
        rows:
          - {conversation_id: a, reviewer: r1, part: x, verdict: fail, modes: "[x]", labelled_at: 2026-07-01}
          - {conversation_id: a, reviewer: r1, part: x, verdict: pass, modes: "[]", labelled_at: 2026-07-02}
          - {conversation_id: a, reviewer: r1, part: y, verdict: fail, modes: "[y]", labelled_at: 2026-07-01}
      - {input: "ref('stg_coding')", rows: []}
    expect:
      rows:
        - {conversation_id: a, verdict: fail, modes: "[y]"}

  - name: a_reviewer_has_one_vote_the_newest
    model: int_votes
    given:
      - input: ref('int_sheet_rows')
        rows:
          - {arm: audit, conversation_id: a, verdict: fail, modes: "[old_name]", reviewer: r1, labelled_at: 2026-07-01, source_file: x.csv}
          - {arm: audit, conversation_id: a, verdict: pass, modes: "[]", reviewer: R1, labelled_at: 2026-07-02, source_file: x.csv}
          - {arm: audit, conversation_id: b, verdict: pass, modes: "[old_name]", reviewer: r1, source_file: x.csv}
          - {arm: audit, conversation_id: c, modes: "[]", reviewer: r1, source_file: x.csv}
      - input: ref('int_mode_names')
        rows:
          - {mode: new_name, written_as: old_name}
    expect:
      rows:
        - {conversation_id: a, failed: false, modes: "[]", mode_on_pass: false}
        - {conversation_id: b, failed: true, modes: "[new_name]", mode_on_pass: true}

  - name: reviewers_count_by_their_share_unless_there_is_a_ruling
    model: int_labels
    given:
      - input: ref('int_votes')
        rows:
          - {arm: audit, conversation_id: tie, failed: true, modes: "[x]"}
          - {arm: audit, conversation_id: tie, failed: false, modes: "[]"}
          - {arm: audit, conversation_id: differ, failed: true, modes: "[x]"}
          - {arm: audit, conversation_id: differ, failed: true, modes: "[x, y]"}
          - {arm: audit, conversation_id: agreed, failed: true, modes: "[x]"}
          - {arm: audit, conversation_id: agreed, failed: true, modes: "[]"}
          - {arm: audit, conversation_id: ruled, failed: true, modes: "[x]"}
          - {arm: audit, conversation_id: ruled, voter: ruling, failed: false, modes: "[]"}
    expect:
      rows:
        - {conversation_id: tie, failed: 0.5, disputed: true, modes: "[x]", shares_of_coders: "[1]"}
        - {conversation_id: differ, failed: 1, disputed: true, modes: "[x, y]", shares_of_coders: "[1, 0.5]"}
        - {conversation_id: agreed, failed: 1, disputed: false, modes: "[x]", shares_of_coders: "[1]"}
        - {conversation_id: ruled, failed: 0, disputed: false, modes: "[]", shares_of_coders: "[]"}
