models:
  - name: surface_comparisons
    description: >
      One row per month, segment, value and surface: its flags against those of a baseline, within intents.
      A week's baseline is the eight weeks before it, an intent's is its own two months before,
      and any other value's is the rest of its month.
    data_tests:
      - unique_key:
          name: surface_comparisons_grain
          arguments: {columns: [month, segment, value, surface]}
    columns:
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: segment
        data_type: varchar
        description: The segment.
      - name: value
        data_type: varchar
        description: Its value.
      - name: surface
        data_type: varchar
        description: The surface.
      - name: judged
        data_type: bigint
        description: Conversations of the value that the surface saw, in intents that have a baseline.
      - name: flagged
        data_type: bigint
        description: Those that it flagged.
      - name: baseline_flag_rate
        data_type: double
        description: The share of the baseline that it flagged, whatever the intent.
      - name: expected
        data_type: double
        description: The flags to expect if the value and its baseline had one rate in each intent.
      - name: variance
        data_type: double
        description: The variance of that count.
      - name: for_segment
        data_type: double
        description: The top of Mantel and Haenszel's ratio of the two flag rates.
      - name: for_baseline
        data_type: double
        description: Its bottom.
